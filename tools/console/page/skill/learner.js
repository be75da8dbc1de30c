// Which learner derives the model from the lessons.

import { $, el, fill, write } from "../dom.js";
import { deliver } from "../lessons.js";
import { notify } from "../notices.js";
import { percent } from "../numbers.js";
import { set, show, state } from "../store.js";
import { refresh } from "../sync.js";

const NAMES = {
  "local-linear": "Local linear",
  average: "Weighted average",
  sogp: "Sparse Gaussian process",
  lwpr: "LWPR",
};
const nameOf = (learner) => NAMES[learner] ?? learner;

async function switchTo(learner) {
  set({ switching: learner });
  try {
    await deliver("SetLearner", { learner });
    notify("good", `Every lesson is learned anew. The learner is now “${nameOf(learner)}”.`);
  } finally {
    await refresh();
    set({ switching: null });
  }
}

export function startLearner() {
  const choice = $("learner");
  choice.onchange = () => switchTo(choice.value);
  show(["robot", "switching", "driver"], () => {
    const { robot, switching, driver } = state;
    if (!robot) return;
    fill(
      choice,
      robot.learners.map((value) => el("option", { value }, nameOf(value))),
    );
    choice.value = switching ?? robot.learner;
    choice.disabled = Boolean(switching) || driver !== "nobody";
  });
  show(["live", "switching"], () => {
    const share = state.live?.relearning ?? (state.switching ? 0 : null);
    $("relearning").hidden = share === null;
    if (share === null) return;
    write($("relearning").querySelector("small"), `Learning anew: ${percent(share)} of lessons`);
    $("relearning").querySelector("progress").value = share;
  });
}
