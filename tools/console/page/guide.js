// One next step, worked out from what the robot holds and is doing.

import { confidence } from "./confidence.js";
import { $, el, fill, kbd } from "./dom.js";
import { tookOver } from "./drive/pilot.js";
import { RATE } from "./numbers.js";
import { TEACHING } from "./run.js";
import { ASKING, STAGES, STEPS } from "./steps.js";
import { show, state } from "./store.js";
import { actionIndex, mayDrive, onGround } from "./task.js";

const ENOUGH = 30 * RATE; // ticks of driving that usually make a first skill
const ENOUGH_BENDS = 4 * RATE; // of those, the ticks that must be steered
const ADVICE_TO_GRADUATE = 3;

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
