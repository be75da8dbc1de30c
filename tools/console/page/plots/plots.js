// A plot per action. They share the map's cursor and selection.

import { select } from "../coach/selection.js";
import { $, drag, el, fill, write } from "../dom.js";
import { clamp, RATE } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { duration, runLabel, sentence, spaced, valueLabel } from "../words.js";
import { drawAction, drawTimeline } from "./traces.js";

const LIVE_SPAN = 20 * RATE;
const TICKS_PER_REPAINT = 3;
const LEAST_SPAN = RATE / 2;

let rows = [];
let zoomed = null; // the view, if the teacher chose one

function view() {
  const { run, other, ticks, live, driver } = state;
  if (driver !== "nobody" && run?.id === live.run) {
    return { start: Math.max(0, ticks - LIVE_SPAN), stop: Math.max(ticks, LIVE_SPAN) };
  }
  return zoomed ?? { start: 0, stop: Math.max(1, ticks, other?.length ?? 0) };
}

function tickAt({ clientX }) {
  const { left, width } = $("timeline").getBoundingClientRect();
  const { start, stop } = view();
  return clamp(Math.floor(start + ((clientX - left) / width) * (stop - start)), 0, state.ticks - 1);
}

function buildRows() {
  rows = (state.task?.actions ?? []).map(({ name, unit }) => {
    const [value, canvas] = [el("b"), el("canvas", { ariaLabel: `Plot of ${name}` })];
    const title = [sentence(spaced(name)), unit].filter(Boolean).join(", ");
    const label = el("div.plot-label", { title }, el("span", {}, title), value);
    const scale = [el("span"), el("span")];
    const element = el("div.plot", {}, label, el("div.plot-scale", {}, scale), canvas);
    return { value, scale, canvas, element };
  });
  fill(
    $("plot-rows"),
    rows.map((row) => row.element),
  );
  $("stage").style.setProperty("--plots", rows.length);
  $("plots").classList.toggle("many", rows.length > 3);
}

function paintTraces() {
  drawTimeline($("timeline"), view());
  // All drawing first: each drawing measures its canvas, which is slow after a change of text.
  const scales = rows.map(({ canvas }, i) => drawAction(canvas, i, view()));
  for (const [i, labels] of scales.entries()) {
    for (const [end, label] of labels.entries()) write(rows[i].scale[end], label);
  }
  $("plots-empty").hidden = Boolean(state.run);
  $("preview-key").hidden = !state.preview;
}

function paintMarks() {
  const { run, selection, cursor, ticks, preview } = state;
  const { start, stop } = view();
  const percent = (tick) => `${(100 * (tick - start)) / (stop - start)}%`;
  $("plot-selection").hidden = !selection;
  if (selection) {
    const width = percent(start + selection.stop - selection.start);
    Object.assign($("plot-selection").style, { left: percent(selection.start), width });
  }
  $("plot-cursor").hidden = cursor === null;
  $("plot-cursor").style.left = percent(cursor + 0.5);

  const tick = cursor ?? (selection ? selection.stop - 1 : ticks - 1);
  write($("plot-time"), ticks ? duration(run.t[tick]) : "");
  const row = tick - preview?.first;
  for (const [i, { value }] of rows.entries()) {
    const asked = ticks ? run.asked[tick * rows.length + i] : NaN;
    const advised = row >= 0 && row < preview.length && preview.values[row * rows.length + i];
    const label = (each) => valueLabel(state.task.actions[i], each);
    const change =
      advised === false || label(advised) === label(asked) ? "" : ` → ${label(advised)}`;
    write(value, Number.isFinite(asked) ? `${label(asked)}${change}` : "–");
  }
}

function paintTitle() {
  const info = state.runs.find((each) => each.id === state.run?.id);
  write($("run-name"), state.run ? runLabel(state.run.id) : "No run yet");
  const facts = info?.outcome ? [duration(info.seconds), info.outcome] : [];
  write($("run-facts"), facts.join(" · "));
}

export function startPlots() {
  show(["task"], buildRows);
  const shared = ["task", "run", "other", "preview", "driver"];
  const repaints = [
    show([...shared, "tags", "runs", "lessons", "colouring"], paintTraces),
    show([...shared, "selection", "cursor"], paintMarks),
  ];
  const look = (start, span) => {
    start = clamp(start, 0, state.ticks - span);
    zoomed = span < state.ticks ? { start, stop: start + span } : null;
    for (const repaint of repaints) repaint();
  };
  // The heartbeat shares this thread, so a growing run is plotted at a fraction of its rate.
  let plotted = 0;
  watch(["ticks"], () => {
    if (Math.abs(state.ticks - plotted) < TICKS_PER_REPAINT) return;
    plotted = state.ticks;
    for (const repaint of repaints) repaint();
  });
  show(["run", "runs"], paintTitle);
  new ResizeObserver(repaints[0]).observe($("plot-body"));
  watch(["run"], () => look(0, Infinity));
  // A second of advice would be a sliver of a long run.
  watch(["preview"], () => {
    const { preview } = state;
    if (!preview) return;
    const { start, stop } = view();
    const inView = preview.first >= start && preview.first + preview.length <= stop;
    const span = Math.max(5 * preview.length, 6 * RATE);
    if (!inView || stop - start > 3 * span) look(preview.first - (span - preview.length) / 2, span);
  });

  const body = $("plot-body");
  const onPlot = (event) => state.ticks && event.target.matches("canvas");
  body.onpointermove = (event) => {
    if (onPlot(event) && !state.replaying) set({ cursor: tickAt(event) });
  };
  body.onpointerleave = () => state.replaying || set({ cursor: null });
  body.onpointerdown = (event) => {
    if (!onPlot(event) || event.button) return;
    const anchor = tickAt(event);
    drag(event, {
      move: (to) => select(state.run.span(anchor, tickAt(to))),
      click: () => select(state.run.span(anchor, anchor)),
    });
  };
  body.onwheel = (event) => {
    // With many actions the wheel scrolls through them, and zooms on the timeline only.
    if (!onPlot(event) || (rows.length > 3 && event.target !== $("timeline"))) return;
    event.preventDefault();
    const { start, stop } = view();
    const span = Math.max(
      LEAST_SPAN,
      (stop - start) * Math.exp(clamp(event.deltaY, -200, 200) / 400),
    );
    const around = tickAt(event);
    const slid = (event.deltaX / body.clientWidth) * span;
    look(around - ((around - start) / (stop - start)) * span + slid, span);
  };
  $("plot-all").onclick = () => look(0, Infinity);
}
