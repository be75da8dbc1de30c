// A gamepad as a stick. It drives only while a shoulder button, the dead-man switch, is held.

import { notify } from "../notices.js";
import { set } from "../store.js";

const DEAD_ZONE = 0.15;
const DEAD_MAN = [4, 5];
const BUTTONS = { 0: "practise", 1: "stop", 2: "drive", 3: "tag" };
const GRIPPED_BUTTONS = { 14: "previous", 15: "next" }; // these drive, so they need the dead-man
const STOP = 1;
const DOUBTED_AFTER = 300; // ms of one reading, after which it is obeyed but not learned
const FROZEN_AFTER = 1500; // ms; a pad out of range repeats its last reading, a thumb never does

let used = null; // the index of the pad in use
let engaged = false; // the sticks have left the dead zone since the dead-man went down
let blocked = false; // until the dead-man is let go
let wasDown = new Map(); // by pad, the buttons that were down
let reading = { text: "", since: 0 };

function beyondDeadZone(value = 0) {
  return (Math.sign(value) * Math.max(0, Math.abs(value) - DEAD_ZONE)) / (1 - DEAD_ZONE);
}

/** Finer control near the centre. */
const gentle = (push) => push * (0.4 + 0.6 * Math.abs(push));

export function dropPad() {
  blocked = true;
}

const pressed = ({ buttons }) => new Set([...buttons.keys()].filter((i) => buttons[i].pressed));

/** The pad in use keeps its place while it is held, so a second one never fights it. */
function choosePad(pads) {
  const current = pads.find((pad) => pad.index === used);
  if (used !== null && (!current || pressed(current).size)) return current;
  return pads.find((pad) => pressed(pad).size) ?? current ?? pads[0];
}

/** The stick, as `keyStick` gives it. Calls `on[name]` for each button, and `on.lost`. */
export function padStick(now, on) {
  const pads = [...navigator.getGamepads()].filter((pad) => pad?.connected);
  const pad = choosePad(pads);
  const earlier = wasDown;
  wasDown = new Map(pads.map((each) => [each.index, pressed(each)]));
  for (const [index, down] of wasDown) {
    if (index !== pad?.index && down.has(STOP) && !earlier.get(index)?.has(STOP)) on.stop();
  }
  set({ pad: pad?.id ?? null });
  if (!pad) {
    if (used !== null) on.lost();
    [used, engaged] = [null, false];
    return null;
  }
  const down = wasDown.get(pad.index);
  // Browsers reveal a pad at its first press, which must not start the robot.
  const before = earlier.get(pad.index) ?? down;
  used = pad.index;
  const gripped = DEAD_MAN.some((button) => down.has(button));
  for (const [button, name] of Object.entries({ ...BUTTONS, ...(gripped && GRIPPED_BUTTONS) })) {
    if (down.has(+button) && !before.has(+button)) on[name]();
    if (!down.has(+button) && before.has(+button)) on[`${name}Released`]?.();
  }

  blocked &&= gripped;
  // On other layouts a further axis may be a trigger, which rests at one end.
  const axes = pad.axes.slice(0, pad.mapping === "standard" ? 4 : 2);
  const [across, along, across2, along2] = [0, 1, 2, 3].map((i) => -beyondDeadZone(axes[i]));
  const pushed = Boolean(across || along || across2 || along2);
  engaged = gripped && !blocked && (engaged || pushed);

  const text = `${engaged} ${pad.axes}`;
  if (text !== reading.text) reading = { text, since: now };
  const unchanged = engaged && pushed ? now - reading.since : 0;
  if (unchanged > FROZEN_AFTER) {
    notify("bad", "The gamepad seems frozen, so the robot brakes. Move a stick to go on.");
    return null;
  }
  const pushes = { along, along2, across: gentle(across), across2: gentle(across2) };
  return engaged ? { pushes, doubtful: unchanged > DOUBTED_AFTER } : null;
}
