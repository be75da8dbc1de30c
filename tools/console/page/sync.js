// Keeps the page's copy of the robot's description, lists and runs up to date.

import { ask, linked, oneAtATime } from "./link.js";
import { floats, RATE } from "./numbers.js";
import { Run } from "./run.js";
import { set, state, watch } from "./store.js";

const same = (one, another) => JSON.stringify(one) === JSON.stringify(another);
const fetchRun = (id) => Run.fetch(id, state.task.actions.length);

let revision = null;
let sceneryRevision = null;
let wanted = null; // the id of the run that should be on show
let followed = null; // the run that telemetry is filling

const describe = oneAtATime(async () => {
  const robot = await ask("Describe");
  if (state.task && !same(robot.task, state.task)) return location.reload();
  if (same(robot, state.robot)) return;
  const operators = same(robot.operators, state.operators) ? state.operators : robot.operators;
  set({ robot, operators, task: state.task ?? robot.task });
});

export const refresh = oneAtATime(async () => {
  await describe();
  const [{ runs }, { lessons }] = await Promise.all([ask("ListRuns"), ask("ListLessons")]);
  const primitives = [...new Set(lessons.map((each) => each.primitive).filter(Boolean))];
  set({ runs, lessons, ...(!same(primitives, state.primitives) && { primitives }) });
  if (!wanted && runs.length) await openRun(runs.at(-1).id);
});

export const fetchScenery = oneAtATime(async () => {
  const lines = Object.entries((await ask("GetScenery")).lines);
  set({ scenery: Object.fromEntries(lines.map(([name, data]) => [name, floats(data)])) });
});

function display(run) {
  const fresh = run.id === state.run?.id ? {} : { selection: null, cursor: null, replaying: false };
  set({ run, ticks: run.length, other: run.id === state.other?.id ? null : state.other, ...fresh });
}

export async function openRun(id) {
  wanted = id;
  const run = await fetchRun(id);
  if (wanted !== id) return;
  if (followed?.id === id) followed = run;
  display(run);
}

export async function compareWith(id) {
  set({ other: id && (await fetchRun(id)) });
}

function followTelemetry() {
  const { live, task } = state;
  if (!live || !task) return;
  if (live.driver === "nobody") {
    const ended = followed;
    followed = null;
    // With no storage there is no record to fetch; what telemetry drew is all there is.
    if (ended?.id === wanted && ended && !live.storage) openRun(wanted);
  } else if (live.run) {
    if (followed?.id !== live.run) {
      followed = new Run(live.run, task.actions.length);
      wanted = live.run;
      display(followed);
      if (live.run_ticks > RATE) openRun(live.run); // joined part of the way through
    }
    followed.follow(live);
    if (state.run === followed) set({ ticks: followed.length });
  }
  if (live.scenery !== sceneryRevision) {
    sceneryRevision = live.scenery;
    fetchScenery();
  }
  if (live.revision !== revision) {
    revision = live.revision;
    refresh();
  }
}

export function startSync() {
  watch(["live"], followTelemetry);
  watch(["link"], () => {
    [revision, sceneryRevision] = [null, null]; // it may be another process now
    if (linked()) describe();
  });
  setInterval(() => linked() && !document.hidden && describe(), 1000);
}
