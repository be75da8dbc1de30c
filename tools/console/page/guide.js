// One next step, worked out from what the robot holds and is doing.

import { confidence } from "./confidence.js";
import { $, el, fill, kbd } from "./dom.js";
import { tookOver } from "./drive/pilot.js";
import { RATE } from "./numbers.js";
import { TEACHING } from "./run.js";
import { show, state } from "./store.js";
import { actionIndex, mayDrive, onGround } from "./task.js";

const ENOUGH = 30 * RATE; // ticks of driving that usually make a first skill
const ENOUGH_BENDS = 4 * RATE; // of those, the ticks that must be steered
const ADVICE_TO_GRADUATE = 3;
const STAGES = ["Show it", "Let it try", "Coach it"];

const ASKING = -1; // not a stage: the robot wants help, however far the teaching has come

// A stage, a title and a text in which [K] is a key.
const STEPS = {
  empty: [
    0,
    "It knows nothing yet",
    "Drive it for half a minute and it learns from you. Press [M] to begin.",
  ],
  wheels: [0, "Show it how", "Hold [↑] to go. Tap [←] [→] to steer. Let go to stop."],
  limbs: [0, "Show it how", "Move it with the keys or sliders in the Drive tab."],
  bends: [0, "Show it some bends", "Keep going. It learns to steer only where you steer."],
  notLearning: [0, "It is not learning from this", "Press [L] to teach as you drive."],
  more: [0, "Show it a little more", "Press [M] to carry on. All you have shown so far is kept."],
  enough: [0, "That is enough to try", "Press [P] to let it drive from here."],
  again: [0, "Show it the hard part", "Drive on past it, then press [P] to let it go on."],
  practise: [1, "See what it has learned", "Press [P] and it drives by itself."],
  watching: [
    1,
    "It is driving by itself",
    "Tap [T] at anything you dislike. Hold [↑] and steer to take over. [Space] stops it.",
  ],
  takeover: [1, "You have taken over", "Drive past the hard part, then press [P] to hand back."],
  unsure: [
    ASKING,
    "It is unsure here. Show it how.",
    "Take over with the driving keys, drive it through, then press [P] to hand back.",
  ],
  lost: [
    ASKING,
    "It needs a demonstration",
    "It stopped, as it has seen nothing like this. Press [M] and drive it through, then [P].",
  ],
  blocked: [
    ASKING,
    "Something is in the way",
    "Its laser saw something too near, so it stopped. Clear the way, or press [M] and back off or turn.",
  ],
  route: [0, "Drive the route once", "Hold [↑] and steer with [←] [→]. Press [Space] at its end."],
  noRoute: [0, "It has no route yet", "Press [M] and drive it once, from the start mark."],
  routeEnd: [
    1,
    "It is at the end of the route",
    "Press [L] so that it does not learn, then [M], and drive it back to the start.",
  ],
  goBack: [1, "It is at the end of the route", "Press [M] and drive it back to the start."],
  toStart: [1, "Take it to the start", "Face it along the route, then press [P] to let it drive."],
  goal: [0, "Drive it to the goal", "Hold [↑] and steer with [←] [→]. Stop on it, facing its way."],
  atGoal: [1, "It is at the goal", "Set another. Then press [M] to show it, or [P] to let it try."],
  lap: [2, "It drove a whole lap", "Now make it quicker: drag along a straight and choose Faster."],
  coach: [
    2,
    "Coach it",
    "Drag along its path to select a stretch, or press [N] for a suggested one. [M] shows it again.",
  ],
  choose: [
    2,
    "Say what should change",
    "Choose advice on the right, or press [P] to let it try again.",
  ],
  wasGoal: [
    2,
    "Check the goal",
    "It learns this stretch as the way to the purple mark. Press [Enter] to teach it.",
  ],
  check: [2, "Check the change", "The plots show it in purple. Press [Enter] to teach it."],
};

const shown = new Map(); // by run: the ticks taught, and those of them that were steered
let counted = { run: null, ticks: 0 };

function countShown(run) {
  if (counted.run !== run) {
    counted = { run, ticks: 0 };
    shown.set(run.id, { taught: 0, steered: 0 });
  }
  const [tally, turn] = [shown.get(run.id), actionIndex("turn")];
  for (; counted.ticks < run.length; counted.ticks++) {
    if (run.control[counted.ticks] !== TEACHING) continue;
    tally.taught += 1;
    tally.steered += !onGround() || run.asked[counted.ticks * run.actions + turn] !== 0;
  }
}

/** How much of a first demonstration this page has seen: shares of ENOUGH and ENOUGH_BENDS. */
function progress() {
  if (state.run) countShown(state.run);
  const total = (name) => [...shown.values()].reduce((sum, tally) => sum + tally[name], 0);
  return [total("taught") / ENOUGH, total("steered") / ENOUGH_BENDS].map((share) =>
    Math.min(1, share),
  );
}

function plea() {
  const { live, driver, unsure, selection } = state;
  if (unsure && mayDrive()) return ["unsure"];
  if (driver === "nobody" && !selection && live?.cause.includes("stop zone")) return ["blocked"];
  const stranded = driver === "nobody" && live?.cause === "no support" && !live.blocker;
  return stranded && confidence(live).low && !selection ? ["lost"] : null;
}

/** The name of a step, with the share done if it has one; nothing when no help is needed. */
function nextStep() {
  const { live, driver, mine, runs, lessons, run, selection, advice, teach } = state;
  if (!live || !state.task || live.emergency || live.fault || live.storage || live.lacks.length)
    return [];
  if (lessons.filter((each) => each.operator).length >= ADVICE_TO_GRADUATE) return [];
  if (driver !== "nobody" && !mine) return [];
  if (driver === "policy") return ["watching"];
  if (tookOver()) return ["takeover"];
  const practised = runs.some((each) => each.began_with === "policy");
  const routed = state.task.name === "route";
  const [time, bends] = progress();
  const done = Math.floor(35 * time + 15 * bends) / 50;
  if (driver === "teacher") {
    if (!teach) return [routed && live.points ? "toStart" : "notLearning"];
    if (state.robot.marks.includes("goal")) return ["goal"];
    if (practised) return ["again"];
    if (routed) return ["route"];
    if (time < 1) return [onGround() ? "wheels" : "limbs", done];
    return [bends < 1 ? "bends" : "enough", done];
  }
  if (!live.points) return [routed ? "noRoute" : "empty"];
  if (selection && advice?.operator === "goal") return ["wasGoal"];
  if (selection) return [advice ? "check" : "choose"];
  if (live.blocker === "it has arrived already") {
    return [routed ? (teach ? "routeEnd" : "goBack") : "atGoal"];
  }
  if (!practised && !state.robot.marks.length && done > 0 && done < 1) return ["more", done];
  if (run?.info?.began_with !== "policy" || lessons.at(-1)?.run === run.id) return ["practise"];
  return [run.info.outcome === "lap" ? "lap" : "coach"];
}

function paintStep(name, done) {
  $("guide").hidden = !name;
  if (!name) return;
  const [stage, title, text] = STEPS[name];
  const parts = text.split(/\[(.+?)\]/).map((part, i) => (i % 2 ? kbd(part) : part));
  const stages = STAGES.map((each, i) =>
    el("li", { ariaCurrent: i === stage ? "step" : null }, each),
  );
  const bar = done !== undefined && el("progress", { value: done, ariaLabel: "Shown so far" });
  const asking = stage === ASKING;
  $("guide").classList.toggle("asking", asking);
  $("guide").role = asking ? "alert" : null;
  $("guide-close").hidden = asking;
  fill(
    $("guide-body"),
    !asking && el("ol", {}, stages),
    el("h2", {}, title),
    el("p", {}, parts),
    bar,
  );
}

export function startGuide() {
  let painted;
  let closed = false;
  const repaint = show(["live", "selection", "advice"], () => {
    const step = plea() ?? (closed ? [] : nextStep());
    if (painted !== String(step)) paintStep(...step);
    painted = String(step);
  });
  $("guide-close").onclick = () => {
    closed = true;
    repaint();
  };
}
