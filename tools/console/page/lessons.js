// Gets each change of the skill to the robot, in order, and takes lessons back.

import { ask } from "./link.js";
import { notify } from "./notices.js";
import { set, state } from "./store.js";
import { refresh } from "./sync.js";
import { lessonLabel, whereStored } from "./words.js";

const undoneHere = [];
let lastDelivery = Promise.resolve();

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
