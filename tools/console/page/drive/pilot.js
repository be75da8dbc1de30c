// The heartbeat, and starting and stopping. The robot moves only while this page pulses.

import { beginTag, endTag } from "../coach/tags.js";
import { $ } from "../dom.js";
import { ask, linked, request, send } from "../link.js";
import { dismiss, notify } from "../notices.js";
import { set, state, watch } from "../store.js";
import { mayDrive } from "../task.js";
import { actionFor, heldSliders } from "./action.js";
import { dropPad, padStick } from "./gamepad.js";
import { dropKeys, keyStick } from "./keyboard.js";
import { dropSwitches, stepSwitch } from "./switches.js";

const PULSE_EVERY = 25; // ms
const LONGEST_STEP = 0.1; // seconds that a position may catch up on after a stall

const PAD = {
  practise: letItDrive,
  drive: driveMyself,
  stop: () => stop(),
  tag: beginTag,
  tagReleased: endTag,
  previous: () => mayDrive() && stepSwitch(-1),
  next: () => mayDrive() && stepSwitch(1),
  lost: () => halt("the gamepad was lost"),
};

let pad = null; // its latest stick
let pulsed = 0;
let serial = 0;
let arming = false;
let practising = null; // the latest run in which the policy drove

/** What this page last heard. The robot refuses an old echo, so a late message moves nothing. */
export const echo = () => ({ tick: state.live?.tick ?? -1, stops: state.live?.stops ?? -1 });

export function pulse() {
  if (document.hidden || !linked()) return;
  const now = performance.now();
  const seconds = Math.min((now - pulsed) / 1000, LONGEST_STEP);
  pulsed = now;
  const sticks = mayDrive() && state.robot ? actionFor(keyStick(now) ?? pad, seconds) : {};
  send("Pulse", { ...echo(), ...sticks });
}

function handsOff() {
  dropKeys();
  dropPad();
  pad = null;
  heldSliders.clear();
  dropSwitches();
  actionFor(null, 0);
}

export function stop(emergency = false) {
  handsOff();
  const message = { serial: ++serial, emergency };
  // An ordinary stop that arrived minutes late could only end some later run.
  return emergency ? ask("Stop", message) : request("Stop", message);
}

/** Stop the robot if this page drives it; a page that only watches leaves it be. */
export function halt(reason) {
  if (!state.mine && !arming) return handsOff();
  stop();
  if (reason) notify("plain", `Stopped because ${reason}.`);
}

async function arm(driver, on_trial = "") {
  if (arming || state.robot?.offline) return;
  if (!document.hasFocus())
    return notify("plain", "Click this window first, so Space can stop it.");
  dismiss();
  arming = true;
  try {
    // Counted before any waiting, so that the robot refuses to arm after a stop made meanwhile.
    let { stops } = echo();
    if (state.mine) {
      stops += 1;
      await stop();
      await request("ListLessons"); // answered once the demonstration is learned
    }
    if (on_trial) await request("PrepareTrial", { source: on_trial });
    const [limit, teacher] = [driver === "policy" && state.limit, state.teacher];
    const run = await request("Arm", { ...echo(), stops, driver, teacher, on_trial, ...limit });
    if (driver === "policy") practising = run.id;
  } finally {
    arming = false;
  }
}

/** A practice run in which one source overrules the others. */
export const tryOut = (source) => arm("policy", source);

export const tookOver = () =>
  state.mine && state.driver === "teacher" && state.live.run === practising;

export function driveMyself() {
  if (state.driver === "nobody") return arm("teacher");
  if (mayDrive() && state.driver === "policy") notify("plain", "Use the arrow keys to take over.");
}

/** Hand back after a takeover; otherwise end any demonstration and begin to practise. */
export function letItDrive() {
  if (state.driver === "policy") return;
  handsOff();
  pulse();
  return tookOver() ? request("Resume", echo()) : arm("policy");
}

export function startPilot() {
  setInterval(() => {
    pad = padStick(performance.now(), PAD);
    pulse();
  }, PULSE_EVERY);
  watch(["driver"], () => {
    if (state.driver === "policy") practising = state.live.run;
    if (state.driver === "nobody") handsOff();
  });
  watch(["mine"], () => {
    if (!state.mine) return handsOff();
    set({ replaying: false });
    if (document.activeElement.matches("input")) document.activeElement.blur();
  });
  // Without the focus, the space bar could not stop it.
  addEventListener("blur", () => halt("this window lost the focus"));
  addEventListener("contextmenu", () => halt("a menu took the keyboard"));
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) halt("this page was hidden");
  });
  // On the press, not the click: a hurried hand may slip off before it lets go.
  $("stop").onpointerdown = () => stop();
  $("stop").onclick = (event) => event.detail || stop();
  $("emergency").onclick = () => stop(true);
  $("release").onclick = () => request("Release", echo());
  $("drive").onclick = driveMyself;
  $("practise").onclick = letItDrive;
}
