// Previews advice, sends it, and takes lessons back.

import { $, write } from "../dom.js";
import { ask, Failure, oneAtATime } from "../link.js";
import { notify } from "../notices.js";
import { floats } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { refresh } from "../sync.js";
import { adviceLabel, lessonLabel, segmentLabel, sentence, whereStored } from "../words.js";

const undoneHere = [];
let lastDelivery = Promise.resolve();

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

/** Resends until the robot has stored it, however often the link breaks. */
export async function deliver(kind, fields) {
  set({ unsent: state.unsent + 1 });
  // In order, or an Undo and its Redo could swap places while the link is down.
  const delivery = lastDelivery.then(() => ask(kind, fields));
  lastDelivery = Promise.allSettled([delivery]);
  try {
    return await delivery;
  } finally {
    set({ unsent: state.unsent - 1 });
  }
}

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

export async function setUndone(lesson, undone) {
  const stored = { ...lesson, undone };
  if (undone) undoneHere.push(lesson.id);
  // At once, so that a second Undo takes the lesson before; `refresh` has the last word.
  set({ lessons: state.lessons.map((each) => (each.id === lesson.id ? stored : each)) });
  try {
    await deliver("Undo", { lesson: lesson.id, undone });
    notify("good", `${undone ? "Undone" : "Restored"} ${whereStored()}: “${lessonLabel(lesson)}”.`);
  } finally {
    await refresh();
  }
}

export function undoLast() {
  const lesson = state.lessons.findLast((each) => !each.undone);
  if (lesson) return setUndone(lesson, true);
}

export function redoLast() {
  const undone = state.lessons.filter((each) => each.undone);
  const id = undoneHere.findLast((id) => undone.some((each) => each.id === id));
  const lesson = undone.find((each) => each.id === id) ?? undone.at(-1);
  if (lesson) return setUndone(lesson, false);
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
