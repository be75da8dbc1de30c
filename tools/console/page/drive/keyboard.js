// Keys as a stick. A held key is its own dead-man switch: with none down, hands are off.

import { clamp } from "../numbers.js";

// By position, so that W A S D are the same four keys on every layout.
const ROLES = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  KeyW: "up",
  KeyS: "down",
  KeyA: "left",
  KeyD: "right",
  KeyX: "still",
};
const FIRST_TOUCH = 0.25; // of full steering, so that a tap does something at once
const WIND_ON = 0.6; // seconds from there to full steering

const held = new Map(); // key code to the time it went down

/** True if it is a driving key. One that was down before `dropKeys` must be pressed again. */
export function holdKey({ code, repeat }) {
  if (code in ROLES && !repeat) held.set(code, performance.now());
  return code in ROLES;
}

export function releaseKey({ code, key }) {
  if (key !== "Meta") return held.delete(code);
  dropKeys(); // macOS reports no release for a key let go while Command is down
  return true;
}

export const dropKeys = () => held.clear();

/** `{ along, across }`, each from -1 to 1 with forward and left positive; null for hands off. */
export function keyStick(now) {
  if (!held.size) return null;
  const since = Object.fromEntries([...held].map(([code, time]) => [ROLES[code], time]));
  if ("still" in since) return { along: 0, across: 0 };
  const steering = (side) =>
    side in since ? clamp(FIRST_TOUCH + (now - since[side]) / 1000 / WIND_ON, FIRST_TOUCH, 1) : 0;
  const [up, down] = ["up" in since, "down" in since];
  return {
    along: up && down ? 0.5 : up - down,
    across: steering("left") - steering("right"),
    coasting: !up && !down,
  };
}
