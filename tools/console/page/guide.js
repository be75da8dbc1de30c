// One next step, worked out from what the robot holds and is doing.

import { $, el, fill, kbd } from "./dom.js";
import { tookOver } from "./drive/pilot.js";
import { RATE } from "./numbers.js";
import { TEACHING } from "./run.js";
import { show, state } from "./store.js";
import { onWheels } from "./words.js";

const ENOUGH = 30; // seconds of driving that usually make a first skill
const STAGES = ["Show it", "Let it try", "Coach it"];

function secondsTaught() {
  const { lessons, run, driver } = state;
  const current = driver === "nobody" ? null : run;
  const shown = lessons.filter(
    (each) => !each.undone && !each.operator && each.run !== current?.id,
  );
  const past = shown.reduce((sum, each) => sum + each.stop - each.start, 0);
  const ticks = current?.control.subarray(0, current.length) ?? [];
  return (past + ticks.reduce((sum, control) => sum + (control === TEACHING), 0)) / RATE;
}

/** [stage, title, text with [Key] for a key, share done], or null when no help is needed. */
function nextStep() {
  const { live, driver, mine, runs, lessons, run, selection, advice } = state;
  if (!live || !state.task || live.emergency || live.fault) return null;
  if (lessons.filter((each) => each.operator).length >= 3) return null;
  if (driver !== "nobody" && !mine) return null;
  if (driver === "policy") {
    return [
      1,
      "It is driving by itself",
      "Tap [T] at anything you dislike. Hold [↑] and steer to take over. [Space] stops it.",
    ];
  }
  if (tookOver()) {
    return [1, "You have taken over", "Drive past the hard part, then press [P] to hand back."];
  }
  const practised = runs.some((each) => each.began_with === "policy");
  const done = secondsTaught() / ENOUGH;
  if (driver === "teacher") {
    if (done >= 1) return [0, "That is enough to try", "Press [P] to let it drive from here.", 1];
    const keys = onWheels()
      ? "Hold [↑] to go. Tap [←] [→] to steer."
      : "Move it with [↑] [↓] [←] [→].";
    return [0, "Show it how", `${keys} Let go to stop.`, done];
  }
  if (!live.points) {
    return [
      0,
      "This robot knows nothing yet",
      "Drive it for half a minute and it learns from you. Press [M] to begin.",
    ];
  }
  if (!practised && done < 1 && lessons.length) {
    return [
      0,
      "Show it a little more",
      "Press [M] to carry on. All you have shown so far is kept.",
      done,
    ];
  }
  if (!practised || (lessons.at(-1)?.run === run?.id && !selection)) {
    return [
      1,
      "See what it has learned",
      "Press [P] and it drives by itself. Or drag along its path to give advice.",
    ];
  }
  if (advice && selection)
    return [2, "Check the change", "The plots show it in purple. Press [Enter] to teach it."];
  if (selection)
    return [
      2,
      "Say what should change",
      "Choose advice on the right, or press [P] to let it try again.",
    ];
  return [
    2,
    "Coach it",
    "Drag along its path to select a stretch, or press [N] for a suggested one.",
  ];
}

export function startGuide() {
  let painted;
  let closed = false;
  const repaint = show(["live", "selection", "advice"], () => {
    const step = closed ? null : nextStep();
    if (step?.[3]) step[3] = Math.round(50 * step[3]) / 50;
    if (painted === String(step)) return;
    painted = String(step);
    $("guide").hidden = !step;
    if (!step) return;
    const [stage, title, text, done] = step;
    const parts = text.split(/\[(.+?)\]/).map((part, i) => (i % 2 ? kbd(part) : part));
    const stages = STAGES.map((name, i) =>
      el("li", { ariaCurrent: i === stage ? "step" : null }, name),
    );
    fill(
      $("guide-body"),
      el("ol", {}, stages),
      el("h2", {}, title),
      el("p", {}, parts),
      done !== undefined && el("progress", { value: done, ariaLabel: "Driving shown so far" }),
    );
  });
  $("guide-close").onclick = () => {
    closed = true;
    repaint();
  };
}
