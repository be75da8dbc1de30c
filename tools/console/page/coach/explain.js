// Which lessons make the robot act as it does at a clicked point.

import { $, el, fill } from "../dom.js";
import { openLesson } from "../history/history.js";
import { ask, oneAtATime } from "../link.js";
import { percent } from "../numbers.js";
import { state, watch } from "../store.js";
import { lessonLabel, runLabel, sentence } from "../words.js";

const MOST = 4;

function row([id, share]) {
  const lesson = state.lessons.find((each) => each.id === id);
  if (!lesson) return null;
  return el(
    "button.share",
    { onclick: () => openLesson(lesson), title: "Show this lesson" },
    el("span", {}, `${lessonLabel(lesson)}, ${runLabel(lesson.run).toLowerCase()}`),
    el("progress", { value: share }),
    el("b", {}, percent(share)),
  );
}

const explain = oneAtATime(async () => {
  const { run, selection } = state;
  $("explain").hidden = !selection || selection.stop - selection.start > 1;
  if ($("explain").hidden) return fill($("shares"));
  const { shares = {}, reason = "no lesson applies here" } = await ask("Explain", {
    run: run.id,
    tick: selection.start,
  }).catch((error) => ({ reason: error.message }));
  const rows = Object.entries(shares)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST)
    .map(row);
  fill($("shares"), rows.length ? rows : el("p.hint", {}, `${sentence(reason)}.`));
});

export function startExplain() {
  watch(["selection", "lessons"], explain);
}
