// The stretch of a run that advice is about, and the list of stretches worth a look.

import { $, el, fill, write } from "../dom.js";
import { notify } from "../notices.js";
import { set, show, state } from "../store.js";
import { segmentLabel } from "../words.js";

const isSelected = ({ start, stop }) =>
  start === state.selection?.start && stop === state.selection.stop;

function marked() {
  const tags = state.tags.map((tag, i) => ({ ...tag, reason: `Tag ${i + 1}` }));
  return [...tags, ...state.suggestions];
}

export function select({ start, stop }) {
  if (isSelected({ start, stop })) return;
  set({ selection: { start, stop }, tab: state.tab === "build" ? "build" : "coach" });
}

export function selectAll() {
  if (state.ticks) select({ start: 0, stop: state.ticks });
}

export function selectNext() {
  const all = marked();
  if (all.length) select(all[(all.findLastIndex(isSelected) + 1) % all.length]);
  else notify("plain", "Nothing stands out in this run. Drag along the path to choose a stretch.");
}

/** Move the selection by a tick, or with `extend`, only its end. */
export function stepSelection(step, extend) {
  const { run, selection, cursor, ticks } = state;
  if (!ticks) return;
  const { start, stop } = selection ?? run.span(cursor ?? 0, cursor ?? 0);
  if (extend) select(run.span(start, Math.max(start, stop - 1 + step)));
  else if (start + step >= 0 && stop + step <= ticks)
    select(run.span(start + step, stop - 1 + step));
}

export function startSelection() {
  $("select-all").onclick = selectAll;
  show(["selection", "tags", "suggestions", "run"], () => {
    const { selection, run } = state;
    write($("selected"), selection ? segmentLabel(selection) : "Drag on the path or a plot");
    $("selected").classList.toggle("chosen", Boolean(selection));
    $("select-all").disabled = !run;
    const chip = (segment) =>
      el(
        "button.chip",
        {
          ariaPressed: isSelected(segment),
          title: segmentLabel(segment),
          onclick: () => select(segment),
        },
        segment.reason,
      );
    fill($("marked"), marked().map(chip));
  });
}
