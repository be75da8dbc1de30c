// How sure the policy is of where the robot stands, and when to ask for a demonstration.

import { clamp, RATE } from "./numbers.js";
import { set, state, watch } from "./store.js";

// Support is a distance: 1 at κ = 3, where the robot begins to slow, and this where it stops.
const NO_SUPPORT = 3;
const ASK_AFTER = RATE / 5; // ticks of doubt; less is a flicker
const ASK_FOR = 2 * RATE; // ticks after the last doubt, so that the request can be read

/** A word, a share for the bar, and whether it is too low to drive by at full pace. */
export function confidence({ support, kappa }) {
  if (support === null || support >= NO_SUPPORT) return { word: "None", share: 0, low: true };
  const word = support > 1 ? "Low" : kappa > 1 ? "Fair" : "High";
  return { word, share: clamp(1 - support / NO_SUPPORT, 0, 1), low: support > 1 };
}

export function startConfidence() {
  let [lastSure, askUntil] = [null, -1];
  watch(["live"], () => {
    const { live } = state;
    if (live?.driver !== "policy") [lastSure, askUntil] = [null, -1];
    else if (lastSure === null || !confidence(live).low) lastSure = live.tick;
    else if (live.tick - lastSure >= ASK_AFTER) askUntil = live.tick + ASK_FOR;
    set({ unsure: live?.tick < askUntil });
  });
}
