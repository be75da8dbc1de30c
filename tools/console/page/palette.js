// Colours for the canvases. Support differs in lightness and width too, never in hue alone.

import { POLICY, TEACHING } from "./run.js";

export const INK = "#10151c";
export const MUTED = "#49535f";
export const RULE = "#d5dae1";
export const BLUE = "#0b57b0";
export const ADVICE = "#a21caf";
export const SELECTED = "#ffdf3d";
export const COMPARED = "#7d8794";
// Wide, so that it shows beneath a run that took the same line.
export const COMPARED_PATH = { colour: "#b3bbc6", width: 9 };

const SUPPORT = [
  { label: "You drove", colour: "#8a94a1", width: 3 },
  { label: "You taught", colour: "#17a398", width: 3 },
  { label: "Familiar", hint: "κ up to 1", colour: BLUE, width: 3.5 },
  { label: "Less so", hint: "κ from 1 to 3", colour: "#f08c00", width: 5.5 },
  { label: "Unfamiliar", hint: "κ above 3", colour: INK, width: 8 },
];
const SPEED = ["#440154", "#3b528b", "#21918c", "#5ec962", "#d9b600"];

/** `{ shades, of }`: how to draw `run`, and which shade each tick gets. */
export function colouring(run, by) {
  if (by === "speed") {
    const band = Math.max(0.05, Math.round((20 * (run?.topSpeed ?? 1)) / SPEED.length) / 20);
    const label = (i) => `to ${+(band * (i + 1)).toFixed(2)}`;
    return {
      shades: SPEED.map((colour, i) => ({ label: label(i), colour, width: 5 })),
      of: (tick) => Math.min(SPEED.length - 1, Math.floor(run.speed[tick] / band)),
    };
  }
  const of = (tick) => {
    if (run.control[tick] !== POLICY) return run.control[tick] === TEACHING ? 1 : 0;
    return run.kappa[tick] <= 1 ? 2 : run.kappa[tick] <= 3 ? 3 : 4;
  };
  return { shades: SUPPORT, of };
}
