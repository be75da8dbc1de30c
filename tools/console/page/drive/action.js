// Turns a stick into an action in the task's own units.

import { clamp } from "../numbers.js";
import { state } from "../store.js";
import { actionIndex, onWheels } from "../words.js";

const TIGHTEST = 1.1; // rad/s of full steering for each m/s of pace
const LEAST_STEERING = 0.8; // rad/s of full steering, at any pace
const EASE_IN_BENDS = 0.3; // the share of speed given up at full steering
const SWEEP = 0.4; // the share of a position's range that a full stick crosses in a second
const AT_REST = 0.02; // m/s

/** Sliders being held just now: action index to value. */
export const heldSliders = new Map();

let targets = null; // where positions and discrete actions are going, during one stint
let wasPushed = { along: 0, across: 0 };

/** `{ action, teach }` for a pulse; `seconds` have passed since the last. */
export function actionFor(stick, seconds) {
  const { robot, live, axes, teach } = state;
  if (!stick && !heldSliders.size) {
    targets = null;
    wasPushed = { along: 0, across: 0 };
    return { action: null, teach };
  }
  const { actions } = robot.task;
  targets ??= [...live.applied];
  const action = actions.map(({ kind }, i) => (kind === "rate" ? 0 : targets[i]));
  for (const [axis, i] of Object.entries(axes)) {
    if (i < 0) continue;
    const push = stick?.[axis] ?? 0;
    action[i] = pushed(i, push, wasPushed[axis], seconds, stick?.across ?? 0);
    wasPushed[axis] = push;
  }
  for (const [i, value] of heldSliders) action[i] = value;
  targets = action.map((value, i) => clamp(value, robot.low[i], robot.high[i]));
  // Steering alone brakes the robot, which nobody means as a lesson. Turning on the spot is one.
  const braking =
    stick?.coasting && onWheels() && Math.abs(live.applied[actionIndex("speed")]) > AT_REST;
  return { action: targets, teach: teach && !braking };
}

function pushed(i, push, before, seconds, steering) {
  const { robot, pace } = state;
  const { kind, max_change } = robot.task.actions[i];
  const [low, high] = [robot.low[i], robot.high[i]];
  if (kind === "discrete") return targets[i] + (before ? 0 : Math.sign(push));
  if (kind === "position") {
    return targets[i] + push * Math.min(SWEEP * (high - low), max_change) * seconds;
  }
  const reach = Math.abs(push > 0 ? high : low);
  if (onWheels() && i === actionIndex("turn")) {
    const speed = pace * robot.high[actionIndex("speed")];
    return push * Math.min(reach, Math.max(LEAST_STEERING, TIGHTEST * speed));
  }
  const ease = onWheels() && i === actionIndex("speed") ? EASE_IN_BENDS * steering ** 2 : 0;
  return push * reach * pace * (1 - ease);
}
