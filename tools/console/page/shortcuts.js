// Every key that is not held to drive.

import { applyAdvice } from "./coach/advice.js";
import { chooseByNumber } from "./coach/operators.js";
import { toggleReplay } from "./coach/replay.js";
import { selectAll, selectNext, stepSelection } from "./coach/selection.js";
import { beginTag, endTag } from "./coach/tags.js";
import { holdKey, releaseKey } from "./drive/keyboard.js";
import { driveMyself, letItDrive, pulse, stop } from "./drive/pilot.js";
import { positions, throwSwitch } from "./drive/switches.js";
import { redoLast, undoLast } from "./lessons.js";
import { fitView, nextColouring } from "./map/map.js";
import { notify } from "./notices.js";
import { set, state } from "./store.js";
import { mayDrive } from "./task.js";

const PLAIN = {
  m: driveMyself,
  p: letItDrive,
  l: () => set({ teach: !state.teach }),
  t: beginTag,
  r: toggleReplay,
  n: selectNext,
  f: () => (state.following ? fitView() : set({ following: true })),
  c: nextColouring,
  escape: () => set(state.advice ? { advice: null } : { selection: null }),
};
const WITH_CONTROL = {
  a: selectAll,
  z: (event) => (event.shiftKey ? redoLast() : undoLast()),
  y: redoLast,
};
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** Number keys give advice on a selection; with none, they throw the task's switches. */
function pressNumber(place) {
  const position = mayDrive() && !state.selection && positions()[place];
  if (!position) return chooseByNumber(place);
  throwSwitch(position);
  pulse();
}

/** What a key does just now, if anything. */
function meaning(event) {
  const { code, target, shiftKey } = event;
  const key = event.key.toLowerCase();
  const typing = target.matches("input[type=text], input[type=number]");
  const resting = state.driver === "nobody" && !state.quiet;
  if (code === "Space" && !(typing && resting)) return () => stop(shiftKey);
  if (typing || event.altKey) return null; // a W in a name must never drive
  if (event.ctrlKey || event.metaKey) return WITH_CONTROL[key];
  if (mayDrive() && holdKey(event)) return pulse;
  if (target.matches("select")) return null;
  if (code.startsWith("Digit")) return () => pressNumber(((+code.at(-1) + 9) % 10) + 10 * shiftKey);
  if (key === "enter") return target.matches("button, summary") ? null : applyAdvice;
  if (target.matches("input[type=range]") && code.startsWith("Arrow")) return null;
  if (code in STEPS) return () => stepSelection(STEPS[code], shiftKey);
  if (code === "ArrowUp" && resting && !state.robot?.offline)
    return () => notify("plain", "Press M first, to start driving.");
  return PLAIN[key];
}

export function startShortcuts() {
  let pointing = false;
  addEventListener("pointerdown", () => {
    pointing = true;
  });
  addEventListener("keydown", (event) => {
    pointing = false;
    const act = meaning(event);
    if (!act) return;
    event.preventDefault();
    if (!event.repeat || (event.code in STEPS && !state.mine)) act(event);
  });
  addEventListener("keyup", (event) => {
    if (event.code === "Space") event.preventDefault(); // or it would press the focused button
    if (event.key.toLowerCase() === "t") endTag();
    if (releaseKey(event)) pulse();
  });
  // A control used with the mouse must not keep the keys for itself.
  addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());
  addEventListener("click", ({ detail, target }) => {
    if (detail && !target.matches("select, option, [type=text], [type=number]")) {
      document.activeElement.blur();
    }
  });
}
