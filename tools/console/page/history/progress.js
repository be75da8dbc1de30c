// How the practice runs compare: a bar for each.

import { $, el, fill } from "../dom.js";
import { show, state } from "../store.js";
import { openRun } from "../sync.js";
import { onGround } from "../task.js";

const MOST = 40; // the latest runs

function chart(runs, name, unit, measure) {
  const values = runs.map(measure);
  const figure = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
  const bars = runs.map((run, i) => {
    const title = `Run ${run.number}: ${figure(values[i])}, ${run.outcome}`;
    const ariaCurrent = run.id === state.run?.id;
    const bar = el("button", {
      title,
      ariaLabel: title,
      ariaCurrent,
      onclick: () => openRun(run.id),
    });
    bar.style.height = `${(100 * values[i]) / (Math.max(...values) || 1)}%`;
    return bar;
  });
  const caption = el("figcaption", {}, name, el("b", {}, figure(values.at(-1))));
  return el("figure", {}, caption, el("div.bars", {}, bars));
}

export function startProgress() {
  show(["runs", "run"], () => {
    const practice = state.runs.filter(
      (run) => run.began_with === "policy" && !run.on_trial && run.outcome && run.seconds,
    );
    const runs = practice.slice(-MOST);
    $("progress").hidden = !runs.length;
    if (!runs.length) return;
    const charts = onGround()
      ? [
          chart(runs, "Speed", "m/s", (run) => run.distance / run.seconds),
          chart(runs, "Distance", "m", (run) => run.distance),
        ]
      : [chart(runs, "Time", "s", (run) => run.seconds)];
    fill($("charts"), charts);
  });
}
