// Moves the cursor through a run as fast as it was driven.

import { $, write } from "../dom.js";
import { set, show, state } from "../store.js";
import { rateOf } from "../words.js";
import { endTag } from "./tags.js";

let frame;

export function toggleReplay() {
  const { replaying, ticks, driver, cursor, selection } = state;
  cancelAnimationFrame(frame);
  if (replaying || !ticks || driver !== "nobody") return finish();
  const resumed = cursor ?? selection?.start ?? 0;
  const first = resumed < ticks - 1 ? resumed : 0;
  const [began, rate] = [performance.now(), rateOf(state.run.id)];
  const advance = () => {
    if (!state.replaying) return;
    const tick = first + Math.floor(((performance.now() - began) / 1000) * rate);
    set({ cursor: Math.min(tick, state.ticks - 1) });
    if (tick < state.ticks) frame = requestAnimationFrame(advance);
    else finish();
  };
  set({ replaying: true });
  advance();
}

function finish() {
  if (state.replaying) endTag();
  set({ replaying: false });
}

export function startReplay() {
  $("replay").onclick = toggleReplay;
  show(["replaying", "run", "driver"], () => {
    write($("replay").firstElementChild, state.replaying ? "Pause" : "Replay");
    $("replay").disabled = !state.run || state.driver !== "nobody";
    $("plot-all").disabled = $("replay").disabled;
  });
}
