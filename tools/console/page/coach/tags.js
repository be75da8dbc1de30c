// A tap tags a moment and a hold tags a stretch, live or in replay. Tags stay in this page.

import { $ } from "../dom.js";
import { notify } from "../notices.js";
import { RATE } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { segmentLabel } from "../words.js";

const REACTION = 0.3 * RATE; // ticks from seeing something to pressing the key
const AROUND = 0.5 * RATE; // ticks on each side of a tagged moment

const byRun = new Map();
let begun = null;

const isLive = () => state.driver !== "nobody" && state.run?.id === state.live.run;
const moment = () => (state.replaying ? state.cursor : state.ticks - 1) - REACTION;

export function beginTag() {
  if (state.ticks && (state.replaying || isLive())) begun = moment();
  else notify("plain", "Tag while the robot runs, or press R to replay the run.");
}

export function endTag(last = moment()) {
  if (begun === null) return;
  const { run } = state;
  let tag = run.span(begun - AROUND, Math.max(begun + AROUND - 1, last));
  begun = null;
  const apart = state.tags.filter(({ start, stop }) => stop < tag.start || start > tag.stop);
  for (const { start, stop } of state.tags.filter((each) => !apart.includes(each))) {
    tag = { start: Math.min(start, tag.start), stop: Math.max(stop, tag.stop) };
  }
  byRun.set(
    run.id,
    [...apart, tag].sort((a, b) => a.start - b.start),
  );
  set({ tags: byRun.get(run.id) });
  notify("plain", `Tagged ${segmentLabel(tag)}.`);
}

export function startTags() {
  watch(["run"], () => set({ tags: byRun.get(state.run.id) ?? [] }));
  $("tag").onpointerdown = beginTag;
  $("tag").onpointerup = $("tag").onpointerleave = () => endTag();
  show(["replaying", "driver"], () => {
    $("tag").disabled = !state.replaying && state.driver === "nobody";
  });
}
