// Every run, newest first, each with its lessons.

import { $, el, fill } from "../dom.js";
import { redoLast, setUndone, undoLast } from "../lessons.js";
import { set, show, state } from "../store.js";
import { compareWith, openRun } from "../sync.js";
import { onGround } from "../task.js";
import { duration, lessonLabel, segmentLabel } from "../words.js";

const BATCH = 40; // runs listed at a time

let listed = BATCH;

export async function openLesson({ run, start, stop }) {
  if (state.run?.id !== run) await openRun(run);
  if (state.run?.id === run) set({ selection: { start, stop } });
}

function lessonRow(lesson) {
  return el(
    lesson.undone ? "li.lesson.undone" : "li.lesson",
    {},
    el(
      "button.quiet.grow",
      { onclick: () => openLesson(lesson) },
      el("span", {}, lessonLabel(lesson)),
      el("small", {}, segmentLabel(lesson)),
      Boolean(lesson.teacher) && el("small.by", {}, `by ${lesson.teacher}`),
    ),
    el(
      "button",
      { onclick: () => setUndone(lesson, !lesson.undone) },
      lesson.undone ? "Redo" : "Undo",
    ),
  );
}

function runCard(run, lessons = []) {
  const [open, compared] = [state.run, state.other].map((each) => each?.id === run.id);
  const facts = run.outcome
    ? [duration(run.seconds), onGround() && `${run.distance.toFixed(0)} m`, run.outcome]
    : ["under way"];
  const shown = lessons.some(({ kind }) => kind === "import") ? "imported" : "you drove";
  const practice = run.on_trial ? `trial of ${run.on_trial}` : "practice";
  const primitive = lessons.find((each) => each.primitive)?.primitive;
  const kind = run.began_with === "policy" ? practice : shown;
  const title = `Run ${run.number}: ${primitive ? `for “${primitive}”` : kind}`;
  const compare = () => compareWith(compared ? null : run.id);
  return el(
    "li.card",
    { ariaCurrent: open },
    el(
      "div.row",
      {},
      el(
        "button.quiet.grow",
        { onclick: () => openRun(run.id), title: new Date(1000 * run.started).toLocaleString() },
        el("b", {}, title),
        el("small", {}, facts.filter(Boolean).join(" · ")),
      ),
      !open && el("button", { ariaPressed: compared, onclick: compare }, "Overlay"),
    ),
    el("ul", {}, lessons.map(lessonRow)),
  );
}

export function startHistory() {
  const repaint = show(["runs", "lessons", "run", "other", "tab"], () => {
    const { runs, lessons, tab } = state;
    if (tab !== "history") return;
    const byRun = Map.groupBy(lessons, (lesson) => lesson.run);
    const cards = runs.slice(-listed).map((run) => runCard(run, byRun.get(run.id)));
    fill($("runs"), runs.length ? cards.reverse() : el("li.hint", {}, "No runs yet."));
    $("older").hidden = runs.length <= listed;
    $("undo").disabled = lessons.every((each) => each.undone);
    $("redo").disabled = !lessons.some((each) => each.undone);
  });
  $("older").onclick = () => {
    listed += BATCH;
    repaint();
  };
  $("undo").onclick = undoLast;
  $("redo").onclick = redoLast;
}
