// Draws one action, or the timeline, over a view `{ start, stop }` of ticks.

import { surface } from "../dom.js";
import { roundStep } from "../numbers.js";
import { ADVICE, COMPARED, colouring, INK, MUTED, RULE } from "../palette.js";
import { state } from "../store.js";
import { duration, rateOf, valueLabel } from "../words.js";

const PADDING = 4; // px above and below a trace
const ROOMY = 36; // px between a discrete action's levels, with which each is named
const STEPS = 15; // a plot's range is whole steps of about this part of the action's limits

/** [tick, least, most] for about each pixel. `first` is the tick of the column's first row. */
function* visible({ values, first, length }, view, width, action) {
  const { actions } = state.run;
  const [start, stop] = [
    Math.max(first, Math.floor(view.start)),
    Math.min(first + length, view.stop),
  ];
  const perPixel = Math.max(1, Math.floor((view.stop - view.start) / width));
  for (let tick = start; tick < stop; tick += perPixel) {
    let [low, high] = [Infinity, -Infinity];
    for (let i = tick; i < Math.min(stop, tick + perPixel); i++) {
      const value = values[(i - first) * actions + action];
      if (value < low) low = value;
      if (value > high) high = value;
    }
    if (low <= high) yield [tick, low, high];
  }
}

/** Returns the labels for the top and bottom of its scale. */
export function drawAction(canvas, action, view) {
  const [pen, width, height] = surface(canvas);
  const { run, other, preview, robot } = state;
  if (!run) return ["", ""];
  const whole = (of, column) => ({ values: of[column], first: 0, length: of.length });
  const traces = [
    other && [whole(other, "asked"), COMPARED, 1.5],
    [whole(run, "applied"), "#6aa5ea", 3.5],
    [whole(run, "asked"), INK, 1.5],
    preview && [preview, ADVICE, 3],
  ]
    .filter(Boolean)
    .map(([column, ...style]) => [[...visible(column, view, width, action)], ...style]);

  const spec = state.task.actions[action];
  const stepped = spec.kind === "discrete";
  const limits = [robot.low[action], robot.high[action]];
  const points = traces.flatMap(([each]) => each);
  const [low, high] = stepped ? limits : roundRange(points, ...limits);
  const x = (tick) => ((tick + 0.5 - view.start) / (view.stop - view.start)) * width;
  const roomy = stepped && height > ROOMY * (high - low + 1);
  const padding = roomy ? ROOMY / 2 : PADDING;
  const y = (value) => padding + ((high - value) / (high - low)) * (height - 2 * padding);

  pen.fillStyle = RULE;
  pen.fillRect(0, Math.round(y(0)), width, 1);
  for (const [each, strokeStyle, lineWidth] of traces) {
    pen.beginPath();
    if (each.length === 1) pen.moveTo(x(each[0][0]) - 3, y(each[0][1]));
    for (const [i, [tick, least, most]] of each.entries()) {
      const left = x(stepped ? tick - 0.5 : tick);
      pen.lineTo(left, y(least));
      if (most > least) pen.lineTo(left, y(most));
      if (stepped) pen.lineTo(x((each[i + 1]?.[0] ?? tick + 1) - 0.5), y(most));
    }
    Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  }
  if (!stepped) return [high, low].map((value) => String(+value.toPrecision(3)));
  pen.textBaseline = "middle";
  if (roomy) {
    for (let level = low; level <= high; level++)
      tag(pen, valueLabel(spec, level), 3, y(level) - 10);
  } else {
    labelSteps(pen, spec, [...visible(whole(run, "asked"), view, width, action)], x, height / 2);
  }
  return ["", ""];
}

/** A range in round steps that holds all the points. */
function roundRange(points, lowest, highest) {
  const step = roundStep((highest - lowest) / STEPS);
  const least = Math.min(Math.max(-step, lowest), ...points.map((each) => each[1]));
  const most = Math.max(least + 2 * step, ...points.map((each) => each[2]));
  return [step * Math.floor(least / step + 1e-3), step * Math.ceil(most / step - 1e-3)];
}

/** Name each step that is wide enough. */
function labelSteps(pen, spec, points, x, middle) {
  const starts = points.filter(([, , value], i) => value !== points[i - 1]?.[2]);
  for (const [i, [tick, , value]] of starts.entries()) {
    const [label, left] = [valueLabel(spec, value), x(tick) + 8];
    const end = x((starts[i + 1] ?? points.at(-1))[0]);
    if (left + pen.measureText(label).width + 4 <= end) tag(pen, label, left, middle);
  }
}

function tag(pen, label, left, middle) {
  const { width } = pen.measureText(label);
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(left - 3, middle - 7, width + 6, 14);
  Object.assign(pen, { fillStyle: INK }).fillText(label, left, middle);
}

/** A round number of seconds, or of minutes, that is at least `seconds`. */
function timeStep(seconds) {
  if (seconds > 30) return 60 * roundStep(Math.max(1, seconds / 60));
  return Math.min(30, roundStep(seconds));
}

/** Times, the path's colours, and bars for tags and for advice already given. */
export function drawTimeline(canvas, view) {
  const [pen, width, height] = surface(canvas);
  const { run, tags, lessons } = state;
  if (!run) return;
  const perPixel = (view.stop - view.start) / width;
  const x = (tick) => (tick - view.start) / perPixel;

  const { shades, of } = colouring(run, state.colouring);
  for (let left = 0; left < width; left++) {
    const tick = Math.floor(view.start + left * perPixel);
    if (tick >= run.length) break;
    pen.fillStyle = shades[of(tick)].colour;
    pen.fillRect(left, height - 6, 1, 6);
  }
  const advice = lessons.filter((each) => each.run === run.id && each.operator && !each.undone);
  for (const [segments, colour] of [
    [tags, MUTED],
    [advice, ADVICE],
  ]) {
    pen.fillStyle = colour;
    for (const { start, stop } of segments) {
      pen.fillRect(x(start), height - 12, Math.max(2, x(stop) - x(start)), 4);
    }
  }
  const rate = rateOf(run.id);
  const step = rate * timeStep(Math.max(0.1, (80 * perPixel) / rate));
  pen.fillStyle = MUTED;
  for (let tick = Math.ceil(view.start / step) * step; tick < view.stop; tick += step) {
    pen.fillRect(Math.round(x(tick)), 3, 1, 13);
    const label = duration(tick / rate);
    if (x(tick) + 4 + pen.measureText(label).width <= width) pen.fillText(label, x(tick) + 4, 14);
  }
}
