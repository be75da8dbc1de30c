// What kind of robot the task's actions describe.

import { state } from "./store.js";

/** The place of the rate action with this name, or -1. */
export function actionIndex(name) {
  return state.task?.actions.findIndex((each) => each.name === name && each.kind === "rate") ?? -1;
}

export const canDrive = () => actionIndex("speed") >= 0 && actionIndex("turn") >= 0;

export const hasHead = () =>
  Boolean(state.task?.actions.some(({ name, internal }) => !internal && /^head_/.test(name)));

/** Whether the path is on the ground, in metres, whatever else the robot moves besides a head. */
export const onGround = () => canDrive() && !hasHead();

export const isSwitch = ({ kind, labels }) => kind === "discrete" && labels.length > 0;

/** A run with no teacher belongs to whoever takes it over. */
export const mayDrive = () =>
  state.mine || (state.driver === "policy" && state.live.owner === null && document.hasFocus());
