// Stretches that probably need the teacher: before a failure, with little support, or in dispute.

import { ask, oneAtATime } from "../link.js";
import { RATE } from "../numbers.js";
import { POLICY } from "../run.js";
import { set, state, watch } from "../store.js";
import { duration } from "../words.js";

const NO_FAILURE = /^(lap|time is up|arrived)|teacher|emergency/i;
const BEFORE_FAILURE = 1.5 * RATE;
const BRIEF = RATE / 5; // ticks; a shorter stretch is noise, and a shorter gap is bridged
const MOST = 3; // of each kind
const PROBES = 60; // ticks of a run at which the robot is asked which lessons decide
const SAY = 0.15; // the least share with which a lesson takes part in a dispute

/** The longest stretches of ticks that pass `test`, looking at every `stride`th. */
function stretches(run, reason, test, stride = 1) {
  const found = [];
  for (let tick = 0; tick < run.length; tick += stride) {
    if (!test(tick)) continue;
    const stop = Math.min(tick + stride, run.length);
    if (found.at(-1)?.stop >= tick - BRIEF) found.at(-1).stop = stop;
    else found.push({ start: tick, stop, reason: `${reason} at ${duration(tick / RATE)}` });
  }
  const size = ({ start, stop }) => stop - start;
  const longest = found.filter((each) => size(each) >= BRIEF).sort((a, b) => size(b) - size(a));
  return longest.slice(0, MOST).sort((a, b) => a.start - b.start);
}

function fromTicks(run) {
  const last = run.length - 1;
  const failed = run.control[last] === POLICY && !NO_FAILURE.test(run.info.outcome);
  const failure = {
    ...run.span(last - BEFORE_FAILURE, last),
    reason: `Before “${run.info.outcome}”`,
  };
  const unfamiliar = (tick) => run.control[tick] === POLICY && !(run.kappa[tick] <= 3);
  return [...(failed ? [failure] : []), ...stretches(run, "Unfamiliar", unfamiliar)];
}

/** Whether some of these lessons push one action up and others push it down. */
function disagree(lessons) {
  const pushes = new Map();
  for (const lesson of lessons) {
    for (const { action, form, amount } of lesson.edits) {
      // A step adds and the others multiply, so only like can be compared with like.
      const key = `${form === "step"} ${action}`;
      pushes.set(key, [...(pushes.get(key) ?? []), { lesson, up: amount > 0 }]);
    }
  }
  const opposed = (all) => all.some((a) => a.up && all.some((b) => !b.up && b.lesson !== a.lesson));
  return [...pushes.values()].some(opposed);
}

async function disputes(run, lessons) {
  if (!disagree(lessons)) return [];
  const stride = Math.max(BRIEF, Math.ceil(run.length / PROBES));
  const disputed = new Set();
  for (let tick = 0; tick < run.length; tick += stride) {
    if (run !== state.run || state.driver !== "nobody") return [];
    // A tick at which the task saw nothing has no explanation.
    const { shares } = await ask("Explain", { run: run.id, tick }).catch(() => ({ shares: {} }));
    if (disagree(lessons.filter(({ id }) => shares[id] >= SAY))) disputed.add(tick);
  }
  return stretches(run, "Lessons conflict", (tick) => disputed.has(tick), stride);
}

export function startSuggestions() {
  const addDisputes = oneAtATime(async () => {
    const { run, lessons } = state;
    if (!run?.info?.outcome || !run.length) return;
    const found = await disputes(
      run,
      lessons.filter((each) => !each.undone),
    );
    if (run === state.run) set({ suggestions: [...fromTicks(run), ...found] });
  });
  watch(["run"], () => {
    const { run } = state;
    set({ suggestions: run.info?.outcome && run.length ? fromTicks(run) : [] });
    if (run.info?.began_with === "policy" && state.tab === "drive") set({ tab: "coach" });
  });
  watch(["run", "lessons"], addDisputes);
}
