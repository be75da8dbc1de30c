// Turns a stick into an action in the task's own units.

import { clamp } from "../numbers.js";
import { state } from "../store.js";
import { actionIndex, canDrive } from "../task.js";
import { thrownSwitches } from "./switches.js";

const TIGHTEST = 1.1; // rad/s of full steering for each m/s of pace
const LEAST_STEERING = 0.8; // rad/s of full steering, at any pace
const LEAST_UNWINDING = 3; // rad/s², so that a gentle task does not turn on long after the key
const EASE_IN_BENDS = 0.3; // the share of speed given up at full steering
const SWEEP = 0.4; // the share of a position's range that a full stick crosses in a second
const AT_REST = 0.02; // m/s

/** Sliders being held just now: action index to value. */
export const heldSliders = new Map();

let targets = null; // where positions and discrete actions are going, during one stint
let wasPushed = [];

/** `{ action, teach }` for a pulse; `seconds` have passed since the last. */
export function actionFor(stick, seconds) {
  const { robot, live, axes, teach } = state;
  const chosen = new Map([...heldSliders, ...thrownSwitches()]);
  if (!stick && !chosen.size) {
    [targets, wasPushed] = [null, []];
    return { action: null, teach };
  }
  const pushes = robot.task.actions.map(() => 0);
  for (const [axis, push] of Object.entries(stick?.pushes ?? {})) {
    if (Math.abs(push) > Math.abs(pushes[axes[axis]])) pushes[axes[axis]] = push;
  }
  targets = (targets ?? live.applied).map((target, i) => {
    let wanted = pushed(i, target, pushes, seconds);
    if (stick?.byKeys && i === actionIndex("turn")) wanted = unwound(i, target, wanted, seconds);
    return clamp(chosen.get(i) ?? wanted, robot.low[i], robot.high[i]);
  });
  wasPushed = pushes;
  // Steering alone brakes the robot, which nobody means as a lesson. Turning on the spot is one.
  const speed = actionIndex("speed");
  const braking = stick?.byKeys && pushes[speed] === 0 && Math.abs(live.applied[speed]) > AT_REST;
  return { action: targets, teach: teach && !braking && !stick?.doubtful };
}

/** A key lets go at once, but the robot goes on turning while it slows. Were that asked as no turn,
 * a bend taken in taps would teach much less turn than the robot made. */
function unwound(i, target, wanted, seconds) {
  const step = Math.max(state.task.actions[i].max_change, LEAST_UNWINDING) * seconds;
  if (target > step) return Math.max(wanted, target - step);
  return target < -step ? Math.min(wanted, target + step) : wanted;
}

function pushed(i, target, pushes, seconds) {
  const { robot, pace } = state;
  const { kind, max_change } = robot.task.actions[i];
  const [push, low, high] = [pushes[i], robot.low[i], robot.high[i]];
  if (kind === "discrete") return target + (wasPushed[i] ? 0 : Math.sign(push));
  if (kind === "position") {
    return target + push * Math.min(SWEEP * (high - low), max_change) * seconds;
  }
  const reach = Math.abs(push > 0 ? high : low);
  const [speed, turn] = canDrive() ? [actionIndex("speed"), actionIndex("turn")] : [];
  if (i === turn) {
    return push * Math.min(reach, Math.max(LEAST_STEERING, TIGHTEST * pace * robot.high[speed]));
  }
  return push * reach * pace * (i === speed ? 1 - EASE_IN_BENDS * pushes[turn] ** 2 : 1);
}
