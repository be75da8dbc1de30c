// How the run on show went. From these ratings the robot learns which sources to trust.

import { $, el, fill, write } from "../dom.js";
import { deliver } from "../lessons.js";
import { notify } from "../notices.js";
import { percent } from "../numbers.js";
import { POLICY } from "../run.js";
import { show, state } from "../store.js";
import { refresh } from "../sync.js";
import { runLabel, whereStored } from "../words.js";

const GRADES = [
  ["Good", 1],
  ["Fair", 0.5],
  ["Bad", 0],
];
const MEASURE = "0 unless it lapped, arrived or lasted its time; then 50% to 100%, by its speed";

async function rate(run, reward) {
  const lesson = await deliver("Rate", { run: run.id, reward });
  const why = reward === null ? `, as it ended with “${run.info.outcome}”` : "";
  const rated = `${runLabel(run.id)} is rated ${percent(lesson.reward)}${why}`;
  notify("good", `Stored ${whereStored()}: ${rated}.`);
  await refresh();
}

function paint() {
  const { run, lessons } = state;
  const rateable = run?.info?.outcome && run.control.subarray(0, run.length).includes(POLICY);
  const given = lessons.find(
    (each) => each.kind === "rating" && each.run === run?.id && !each.undone,
  );
  const button = (label, reward, title = percent(reward)) => {
    const ariaPressed = given?.reward === reward;
    const onclick = () => rate(run, reward);
    return el("button", { title, ariaPressed, disabled: !rateable, onclick }, label);
  };
  fill(
    $("grades"),
    GRADES.map((grade) => button(...grade)),
    button("Task’s measure", null, MEASURE),
  );
  const name = run && runLabel(run.id).toLowerCase();
  write($("rating-title"), rateable ? `How did ${name} go?` : "Rate a run that the robot drove");
  write($("rating"), given ? `Rated ${percent(given.reward)}` : "");
}

export function startRating() {
  show(["run", "runs", "lessons"], paint);
}
