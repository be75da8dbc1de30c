// Colours for the canvases. Support differs in lightness and width too, never in hue alone.

import { el } from "./dom.js";
import { POLICY, TEACHING } from "./run.js";
import { state } from "./store.js";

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
// Okabe and Ito's colours, light and dark by turns. With the widths, 35 primitives all differ.
const PRIMITIVE = ["#0072b2", "#e69f00", INK, "#56b4e9", "#d55e00", "#cc79a7", "#009e73"];
const PRIMITIVE_WIDTHS = [4, 7, 10, 5.5, 8.5];
const NO_PRIMITIVE = [
  { label: "You drove", colour: "#b3bbc6", width: 2 },
  { label: "Its own lessons", colour: MUTED, width: 2.5 },
];

export const primitiveShade = (place) => ({
  label: state.primitives[place],
  colour: PRIMITIVE[place % PRIMITIVE.length],
  width: PRIMITIVE_WIDTHS[place % PRIMITIVE_WIDTHS.length],
});

export function swatch({ colour, width }) {
  const line = el("i.swatch");
  Object.assign(line.style, { background: colour, height: `${width}px` });
  return line;
}

export const colourings = () =>
  state.primitives.length ? ["support", "primitive", "speed"] : ["support", "speed"];

/** `{ shades, of }`: how to draw `run`, and which shade each tick gets. `legend` may list fewer. */
export function colouring(run, by) {
  if (by === "speed") {
    const band = Math.max(0.05, Math.round((20 * (run?.topSpeed ?? 1)) / SPEED.length) / 20);
    const label = (i) => `to ${+(band * (i + 1)).toFixed(2)}`;
    return {
      shades: SPEED.map((colour, i) => ({ label: label(i), colour, width: 5 })),
      of: (tick) => Math.min(SPEED.length - 1, Math.floor(run.speed[tick] / band)),
    };
  }
  if (by === "primitive") {
    const shades = [...NO_PRIMITIVE, ...state.primitives.map((_, i) => primitiveShade(i))];
    const last = shades.length - 1; // telemetry may tell of a primitive before the lessons do
    const of = (tick) =>
      run.control[tick] === POLICY ? Math.min(1 + run.primitive[tick], last) : 0;
    return { shades, of, legend: shades.filter((_, i) => !i || run?.primitives.has(i - 1)) };
  }
  const of = (tick) => {
    if (run.control[tick] !== POLICY) return run.control[tick] === TEACHING ? 1 : 0;
    return run.kappa[tick] <= 1 ? 2 : run.kappa[tick] <= 3 ? 3 : 4;
  };
  return { shades: SUPPORT, of };
}
