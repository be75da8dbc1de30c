// A gamepad as a stick. It drives only while a shoulder button, the dead-man switch, is held.

import { notify } from "../notices.js";
import { set } from "../store.js";

const DEAD_ZONE = 0.15;
const DEAD_MAN = [4, 5];
const BUTTONS = { 0: "practise", 1: "stop", 2: "drive", 3: "tag" };
const FROZEN_AFTER = 1500; // ms; a pad out of range repeats its last reading, a thumb never does

let used = null; // the index of the pad in use
let engaged = false; // the sticks have left the dead zone since the dead-man went down
let blocked = false; // until the dead-man is let go
let wasDown = new Set();
let reading = { text: "", since: 0 };

function beyondDeadZone(value = 0) {
  return (Math.sign(value) * Math.max(0, Math.abs(value) - DEAD_ZONE)) / (1 - DEAD_ZONE);
}

/** Finer control near the centre. */
const gentle = (push) => push * (0.4 + 0.6 * Math.abs(push));

export function dropPad() {
  blocked = true;
}

function choosePad() {
  const pads = [...navigator.getGamepads()].filter((pad) => pad?.connected);
  const current = pads.find((pad) => pad.index === used);
  if (engaged) return current; // an idle second pad never fights the first
  return pads.find((pad) => pad.buttons.some((each) => each.pressed)) ?? current ?? pads[0];
}

/** The stick, as `keyStick` gives it. Calls `on[name]` for each button, and `on.lost`. */
export function padStick(now, on) {
  const pad = choosePad();
  set({ pad: pad?.id ?? null });
  if (!pad) {
    if (used !== null) on.lost();
    [used, engaged] = [null, false];
    return null;
  }
  const down = new Set([...pad.buttons.keys()].filter((i) => pad.buttons[i].pressed));
  // Browsers reveal a pad at its first press, which must not start the robot.
  const before = used === null ? down : wasDown;
  [used, wasDown] = [pad.index, down];
  for (const [button, name] of Object.entries(BUTTONS)) {
    if (down.has(+button) && !before.has(+button)) on[name]();
    if (!down.has(+button) && before.has(+button)) on[`${name}Released`]?.();
  }

  const gripped = DEAD_MAN.some((button) => down.has(button));
  blocked &&= gripped;
  // On other layouts a further axis may be a trigger, which rests at one end.
  const axes = pad.axes.slice(0, pad.mapping === "standard" ? 4 : 2);
  const [across, along, across2, along2] = [0, 1, 2, 3].map((i) => -beyondDeadZone(axes[i]));
  const pushed = Boolean(across || along || across2 || along2);
  engaged = gripped && !blocked && (engaged || pushed);

  const text = `${engaged} ${pad.axes}`;
  if (text !== reading.text) reading = { text, since: now };
  if (engaged && pushed && now - reading.since > FROZEN_AFTER) {
    notify("bad", "The gamepad seems frozen, so the robot brakes. Move a stick to go on.");
    return null;
  }
  const pushes = { along, along2, across: gentle(across), across2: gentle(across2) };
  return engaged ? { pushes } : null;
}
