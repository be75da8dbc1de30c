// The two start buttons and the Drive tab, built from the task's actions.

import { $, el, fill, kbd, picker, write } from "../dom.js";
import { set, show, state, watch } from "../store.js";
import { actionIndex, onWheels, sentence } from "../words.js";
import { heldSliders } from "./action.js";
import { tookOver } from "./pilot.js";

const FIRST_PACE = 1.4; // m/s: brisk enough to be fun, slow enough to steer by tapping

const LIMITS = {
  "when I stop it": {},
  "after one lap": { laps: 1 },
  "after 10 s": { seconds: 10 },
  "after 30 s": { seconds: 30 },
  "after 2 minutes": { seconds: 120 },
};

let sliders = [];

function chooseDefaults() {
  const { actions } = state.task;
  if (onWheels()) {
    const [along, across] = [actionIndex("speed"), actionIndex("turn")];
    return set({
      axes: { along, across },
      pace: Math.min(1, FIRST_PACE / state.robot.high[along]),
    });
  }
  const across = actions.findIndex((each) => each.name.includes("pan"));
  const others = [...actions.keys()].filter((i) => i !== across);
  const along = others.find((i) => actions[i].name.includes("tilt")) ?? others[0] ?? -1;
  set({ axes: { along, across: across >= 0 ? across : (others.find((i) => i !== along) ?? -1) } });
}

function slider({ name, kind }, i) {
  const [min, max] = [state.robot.low[i], state.robot.high[i]];
  const input = el("input", { type: "range", min, max, step: kind === "discrete" ? 1 : "any" });
  input.onpointerdown = () => heldSliders.set(i, input.valueAsNumber);
  input.oninput = () => heldSliders.has(i) && heldSliders.set(i, input.valueAsNumber);
  sliders.push([i, input]);
  return el("label.field", {}, el("span", {}, sentence(name)), input);
}

function axisPicker(axis, label, ...keys) {
  const choices = [[-1, "nothing"], ...state.task.actions.map(({ name }, i) => [i, name])];
  const pick = (value) => set({ axes: { ...state.axes, [axis]: Number(value) } });
  const choice = picker(label, choices, state.axes[axis], pick);
  return el("label.field", {}, el("span", {}, keys.map(kbd)), choice);
}

function paintActions() {
  if (!state.task) return;
  const { actions } = state.task;
  const plain = onWheels() && actions.length === 2;
  $("wheel-keys").hidden = !onWheels();
  $("pace-field").hidden = !actions.some(({ kind }) => kind === "rate");
  sliders = [];
  fill(
    $("actions"),
    !plain && [
      el("h3", {}, "What the keys and sticks move"),
      axisPicker("along", "Up and down", "↑", "↓"),
      axisPicker("across", "Left and right", "←", "→"),
      el("h3", {}, "Or hold a slider while you drive"),
      ...actions.map(slider),
    ],
  );
}

function offerLimits() {
  const names = Object.keys(LIMITS).filter((name) => onWheels() || !LIMITS[name].laps);
  const first = names[onWheels() && state.scenery.centre ? 1 : 0];
  const pick = (name) => set({ limit: LIMITS[name] });
  const choices = names.map((name) => [name, name]);
  fill($("limit"), el("span", {}, "Practice ends"), picker("Practice ends", choices, first, pick));
  pick(first);
}

function paintButtons() {
  const { live, driver, mine } = state;
  const able = live && !live.emergency && !live.fault;

  $("drive").disabled = !able || driver !== "nobody";
  $("practise").disabled = !able || !(driver === "nobody" || (mine && driver === "teacher"));
  $("drive").classList.toggle("primary", !live?.points);
  $("practise").classList.toggle("primary", live?.points > 0);
  write($("practise").firstElementChild, tookOver() ? "Hand back" : "Let it drive");
  for (const [i, input] of sliders) {
    input.disabled = !mine;
    if (live && !heldSliders.has(i)) input.value = live.applied[i];
  }
}

export function startDrivePanel() {
  watch(["task"], chooseDefaults);
  watch(["driver"], () => state.mine && state.driver === "teacher" && set({ tab: "drive" }));
  show(["task"], paintActions);
  let offered = false;
  watch(["task", "scenery"], () => {
    if (offered || !state.task) return;
    offered = Boolean(state.scenery.centre);
    offerLimits();
  });
  show(["live"], paintButtons);
  show(["teach", "pace", "pad", "robot"], () => {
    const { teach, pace, pad, robot } = state;
    $("teach").checked = teach;
    $("pace").value = pace;
    const speed = onWheels() && pace * robot.high[actionIndex("speed")];
    write($("pace-value"), speed ? `${speed.toFixed(1)} m/s` : `${Math.round(100 * pace)}%`);
    write($("pad"), pad ?? "None found. Plug one in and press a button.");
    $("pad-keys").hidden = !pad;
  });
  $("teach").onchange = () => set({ teach: $("teach").checked });
  $("pace").oninput = () => set({ pace: $("pace").valueAsNumber });
  for (const end of ["pointerup", "pointercancel"])
    addEventListener(end, () => heldSliders.clear());
}
