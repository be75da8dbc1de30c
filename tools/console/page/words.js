// The robot's terms in plain words.

import { percent, RATE } from "./numbers.js";
import { state } from "./store.js";
import { canDrive } from "./task.js";

// For a robot on wheels, most used first: operator, then parameter.
const DRIVING = new Map([
  ["goal", { here: "This was the goal" }],
  ["speed", { "-": "Slower", "+": "Faster" }],
  ["turn-step", { "+": "More to the left", "-": "More to the right" }],
  ["turn", { "-": "Turn less", "+": "Turn more" }],
  ["curve", { tighten: "Tighter bend", loosen: "Wider bend" }],
  ["both", { "-": "Same line, slower", "+": "Same line, faster" }],
  ["speed-step", { "-": "A touch slower", "+": "A touch faster" }],
  ["speed-ramp", { "-": "Ease off", "+": "Build up speed" }],
  ["turn-ramp", { "-": "Ease out of turn", "+": "Ease into turn" }],
  ["curve-ramp", { tighten: "Tighter by exit", loosen: "Wider by exit" }],
]);
const CREDIT = { "-": "That was bad", "+": "That was good" };

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (name) => name.replaceAll("_", " ");
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** The action that a baseline operator changes, if it is one. */
export function actionOf(operator) {
  return state.task.actions.find(({ name }) =>
    [name, `${name}-step`, `${name}-ramp`].includes(operator),
  );
}

/** An operator's plain labels by parameter, if it has any. */
function labels(operator) {
  if (operator === "credit") return CREDIT;
  if (canDrive() && DRIVING.has(operator)) return DRIVING.get(operator);
  const action = actionOf(operator);
  if (!action) return {};
  const name = spaced(action.name);
  if (operator === action.name) return { "-": `Less ${name}`, "+": `More ${name}` };
  if (operator.endsWith("-step")) return { "-": `Lower ${name}`, "+": `Raise ${name}` };
  return { "-": `Ease off ${name}`, "+": `Build up ${name}` };
}

export function adviceLabel({ operator, parameter }) {
  const known = labels(operator);
  return Object.hasOwn(known, parameter) ? known[parameter] : `${operator}: ${parameter}`;
}

/** An operator's parameters, in the order that their buttons stand. */
export function parametersOf({ name, parameters }) {
  const order = Object.keys(labels(name));
  return Object.keys(parameters).sort((a, b) => order.indexOf(a) - order.indexOf(b));
}

export function byUsefulness(operators) {
  const order = [...(canDrive() ? DRIVING.keys() : [])];
  const rank = ({ name }) => (order.includes(name) ? order.indexOf(name) : order.length);
  return operators.toSorted((a, b) => rank(a) - rank(b));
}

export const whereStored = () => (state.robot.offline ? "in the file" : "on the robot");

/** A source with no teacher is named by its kind alone. A teacher's name keeps its spelling. */
export const sourceLabel = (name) => (name.includes("'s ") ? name : sentence(name));

export function lessonLabel(lesson) {
  if (lesson.kind === "rating") return `Rated ${percent(lesson.reward)}`;
  if (lesson.kind === "import") return "Imported log";
  return lesson.operator ? adviceLabel(lesson) : sentence(lesson.kind);
}

/** An action's value, by its label if it has one. */
export function valueLabel({ kind, labels }, value) {
  if (kind !== "discrete") return value.toFixed(2).replace("-0.00", "0.00");
  return sentence(spaced(labels[Math.round(value)] ?? String(Math.round(value))));
}

export function runLabel(id) {
  const number = state.runs.find((run) => run.id === id)?.number;
  return number ? `Run ${number}` : "This run";
}

export function duration(seconds) {
  if (seconds < 60) return `${+seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Ticks a second. An imported log keeps its own rate. */
export function rateOf(run) {
  const info = state.runs.find(({ id }) => id === run);
  return info?.outcome && info.seconds > 0 ? (info.ticks - 1) / info.seconds : RATE;
}

export function segmentLabel({ start, stop, run = state.run?.id }) {
  const rate = rateOf(run);
  if (stop - start === 1) return `one tick at ${duration(start / rate)}`;
  return `${duration(start / rate)} to ${duration(stop / rate)}`;
}
