// Under `pacenote review` there is only a skill file: the page drops all that concerns driving.

import { $, write } from "./dom.js";
import { set, state, watch } from "./store.js";

const forShell = (name) =>
  /^\w[\w.-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`;

export function startReview() {
  watch(["task"], () => {
    const { offline, robot } = state.robot;
    if (!offline) return;
    document.body.classList.add("review");
    write($("push"), `pacenote push ${forShell(robot)} ROBOT`);
    set({ tab: "coach" });
  });
}
