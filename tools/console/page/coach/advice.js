// Previews advice and sends it.

import { $, write } from "../dom.js";
import { deliver, setUndone } from "../lessons.js";
import { ask, Failure, oneAtATime } from "../link.js";
import { notify } from "../notices.js";
import { floats } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { refresh } from "../sync.js";
import { adviceLabel, lessonLabel, segmentLabel, sentence, whereStored } from "../words.js";

function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const fetchPreview = oneAtATime(async () => {
  const { run, selection, advice } = state;
  if (!advice || !selection) return;
  const current = () => advice === state.advice && selection === state.selection;
  try {
    const { values } = await ask("Preview", { run: run.id, ...selection, ...advice });
    const length = selection.stop - selection.start;
    if (current()) set({ preview: { values: floats(values), first: selection.start, length } });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (current()) notify("bad", `${sentence(error.message)}.`);
  }
});

export async function applyAdvice() {
  const { run, selection, advice, teacher } = state;
  if (!advice || advice.draft || !selection) return;
  set({ advice: null });
  notify("plain", `Sending “${adviceLabel(advice)}”…`);
  // The id is made here, once, so the robot applies it once however often it arrives.
  const fields = { id: newId(), run: run.id, teacher, ...selection, ...advice };
  const lesson = await deliver("Advise", fields);
  const undo = { label: "Undo", run: () => setUndone(lesson, true) };
  notify(
    "good",
    `Stored ${whereStored()}: “${lessonLabel(lesson)}”, ${segmentLabel(lesson)}.`,
    undo,
  );
  await refresh();
}

export function startAdvice() {
  watch(["advice", "selection"], () => {
    set({ preview: null });
    fetchPreview();
  });
  watch(["selection"], () => state.selection || state.advice?.draft || set({ advice: null }));
  watch(["tab"], () => set({ advice: null }));
  show(["advice", "selection"], () => {
    const { advice, selection } = state;
    const ready = advice && !advice.draft && selection;
    $("apply").disabled = !ready;
    write($("apply").firstElementChild, ready ? `Teach “${adviceLabel(advice)}”` : "Teach");
  });
  $("apply").onclick = applyAdvice;
  addEventListener("beforeunload", (event) => state.unsent && event.preventDefault());
}
