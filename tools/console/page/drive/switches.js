// Discrete actions with labels, such as the stage of a task. Each label has a number key.

import { state } from "../store.js";
import { isSwitch } from "../task.js";

const PATIENCE = 500; // ms

const thrown = new Map(); // action index to { value, until }

/** `{ action, value, label }` for every label of every switch, in the order of the number keys. */
export function positions() {
  return (state.task?.actions ?? []).flatMap((each, action) =>
    isSwitch(each) ? each.labels.map((label, value) => ({ action, value, label })) : [],
  );
}

export function throwSwitch({ action, value }) {
  thrown.set(action, { value, until: performance.now() + PATIENCE });
}

/** Move the first switch to its next or previous label. */
export function stepSwitch(step) {
  const { action } = positions()[0] ?? {};
  if (action === undefined) return;
  const { length } = state.task.actions[action].labels;
  const now = thrown.get(action)?.value ?? Math.round(state.live.applied[action]);
  throwSwitch({ action, value: (now + step + length) % length });
}

/** The values to ask for, by action. A tap may fall between ticks, so it lasts until it shows. */
export function thrownSwitches() {
  const values = new Map([...thrown].map(([action, { value }]) => [action, value]));
  for (const [action, { value, until }] of thrown) {
    if (state.live.applied[action] === value || performance.now() > until) thrown.delete(action);
  }
  return values;
}

export const dropSwitches = () => thrown.clear();
