// The two start buttons and the Drive tab, built from the task's actions.

import { confidence } from "../confidence.js";
import { $, el, fill, kbd, numberKey, picker, write } from "../dom.js";
import { percent } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { actionIndex, canDrive, isSwitch, mayDrive, onGround } from "../task.js";
import { sentence, spaced } from "../words.js";
import { heldSliders } from "./action.js";
import { tookOver } from "./pilot.js";
import { positions, throwSwitch } from "./switches.js";

const FIRST_PACE = 1.4; // m/s: brisk enough to be fun, slow enough to steer by tapping
const PARKING_PACE = 0.5; // m/s, from which a person can stop on a goal

const LIMITS = {
  "when I stop it": {},
  "after one lap": { laps: 1 },
  "after 10 s": { seconds: 10 },
  "after 30 s": { seconds: 30 },
  "after 2 minutes": { seconds: 120 },
};

let sliders = [];
let switches = [];

/** `[place, action]` for each action that an axis or a slider moves. */
const movable = () => [...state.task.actions.entries()].filter(([, each]) => !isSwitch(each));

/** Pairs of actions go on the arrows, then on W A S D: wheels, a head, then whatever is left. */
function chooseDefaults() {
  const { actions } = state.task;
  const free = movable().map(([i]) => i);
  const take = (pattern) => {
    const place = free.findIndex((i) => pattern.test(actions[i].name));
    return free.splice(Math.max(0, place), 1)[0];
  };
  const [along, across] = canDrive()
    ? [take(/^speed$/), take(/^turn$/)]
    : [take(/tilt/), take(/pan/)];
  const [along2, across2] = free.length ? [take(/tilt/), take(/pan/)] : [along, across];
  const speed = state.robot.marks.includes("goal") ? PARKING_PACE : FIRST_PACE;
  const pace = canDrive() ? Math.min(1, speed / state.robot.high[along]) : 1;
  set({ axes: { along, across, along2, across2 }, pace });
}

function slider([i, { name, kind }]) {
  const [min, max] = [state.robot.low[i], state.robot.high[i]];
  const input = el("input", { type: "range", min, max, step: kind === "discrete" ? 1 : "any" });
  input.onpointerdown = () => heldSliders.set(i, input.valueAsNumber);
  input.oninput = () => heldSliders.has(i) && heldSliders.set(i, input.valueAsNumber);
  sliders.push([i, input]);
  return el("label.field", {}, el("span", {}, sentence(spaced(name))), input);
}

function axisPicker(axis, label, ...keys) {
  const choices = [[-1, "nothing"], ...movable().map(([i, { name }]) => [i, spaced(name)])];
  const pick = (value) => set({ axes: { ...state.axes, [axis]: Number(value) } });
  const choice = picker(label, choices, state.axes[axis] ?? -1, pick);
  return el("label.field", {}, el("span", {}, keys.map(kbd)), choice);
}

function paintSwitches() {
  switches = positions().map((position, i) => {
    const onclick = () => throwSwitch(position);
    const label = el("span", {}, sentence(spaced(position.label)));
    return [position, el("button", { onclick }, label, numberKey(i))];
  });
  const groups = [...Map.groupBy(switches, ([{ action }]) => action)].map(([action, members]) => [
    el("h3", {}, `${sentence(spaced(state.task.actions[action].name))}: set it as you drive`),
    el(
      "div.choices",
      {},
      members.map(([, button]) => button),
    ),
  ]);
  fill($("switches"), groups);
  $("pad-switches").hidden = !switches.length;
}

function paintActions() {
  if (!state.task) return;
  const { actions } = state.task;
  const plain = canDrive() && movable().length === 2;
  $("wheel-keys").hidden = !plain;
  $("pace-field").hidden = !actions.some(({ kind }) => kind === "rate");
  paintSwitches();
  sliders = [];
  fill(
    $("actions"),
    !plain && [
      el("h3", {}, "What the keys and sticks move"),
      axisPicker("along", "Up and down", "↑", "↓"),
      axisPicker("across", "Left and right", "←", "→"),
      axisPicker("along2", "W and S", "W", "S"),
      axisPicker("across2", "A and D", "A", "D"),
      el("h3", {}, "Or hold a slider while you drive"),
      ...movable().map(slider),
    ],
  );
}

function offerLimits() {
  const names = Object.keys(LIMITS).filter((name) => onGround() || !LIMITS[name].laps);
  const first = names[state.robot.simulated && state.task.name === "racetrack" ? 1 : 0];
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
  const ready = Boolean(live && !live.blocker && confidence(live).share);
  $("drive").classList.toggle("primary", !ready);
  $("practise").classList.toggle("primary", ready);
  write($("practise").firstElementChild, tookOver() ? "Hand back" : "Let it drive");
  for (const [i, input] of sliders) {
    input.disabled = !mayDrive();
    if (live && !heldSliders.has(i)) input.value = live.applied[i];
  }
  for (const [{ action, value }, button] of switches) {
    button.disabled = !mayDrive();
    button.ariaPressed = driver !== "nobody" && Math.round(live.applied[action]) === value;
  }
  // An empty skill is the guide's business, and a missing mark the banner's.
  const blocker = able && live.points && !live.lacks.length && driver === "nobody" && live.blocker;
  write($("blocker"), blocker ? `It cannot drive itself: ${blocker}.` : "");
}

export function startDrivePanel() {
  watch(["task"], chooseDefaults);
  watch(["driver"], () => state.mine && state.driver === "teacher" && set({ tab: "drive" }));
  show(["task"], paintActions);
  watch(["task"], offerLimits);
  show(["live"], paintButtons);
  show(["teach", "pace", "pad", "robot"], () => {
    const { teach, pace, pad, robot } = state;
    $("teach").checked = teach;
    $("pace").value = pace;
    const speed = canDrive() && pace * robot.high[actionIndex("speed")];
    write($("pace-value"), speed ? `${speed.toFixed(1)} m/s` : percent(pace));
    write($("pad"), pad ?? "None found. Plug one in and press a button.");
    $("pad-keys").hidden = !pad;
  });
  $("teach").onchange = () => set({ teach: $("teach").checked });
  $("pace").oninput = () => set({ pace: $("pace").valueAsNumber });
  for (const end of ["pointerup", "pointercancel"])
    addEventListener(end, () => heldSliders.clear());
}
