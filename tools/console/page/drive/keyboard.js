// Keys as a stick. A held key is its own dead-man switch: with none down, hands are off.

// Each axis's positive and negative key. By position, so W A S D are the same on every layout.
const AXES = {
  along: ["ArrowUp", "ArrowDown"],
  across: ["ArrowLeft", "ArrowRight"],
  along2: ["KeyW", "KeyS"],
  across2: ["KeyA", "KeyD"],
};
const STILL = "KeyX";
const KEYS = new Set([STILL, ...Object.values(AXES).flat()]);
const FIRST_TOUCH = 0.25; // of full steering, so that a tap does something at once
const WIND_ON = 0.6; // seconds from there to full steering

const held = new Map(); // key code to the time it went down

/** True if it is a driving key. One that was down before `dropKeys` must be pressed again. */
export function holdKey({ code, repeat }) {
  if (KEYS.has(code) && !repeat) held.set(code, performance.now());
  return KEYS.has(code);
}

export function releaseKey({ code, key }) {
  if (key !== "Meta") return held.delete(code);
  dropKeys(); // macOS reports no release for a key let go while Command is down
  return true;
}

export const dropKeys = () => held.clear();

/** `{ pushes, byKeys }`, with each axis from -1 to 1, up and left positive; null for hands off. */
export function keyStick(now) {
  if (!held.size) return null;
  if (held.has(STILL)) return { pushes: {} };
  const wound = (key) =>
    held.has(key) ? Math.min(1, FIRST_TOUCH + (now - held.get(key)) / 1000 / WIND_ON) : 0;
  const push = (axis, [more, less]) => {
    if (axis.startsWith("across")) return wound(more) - wound(less);
    return held.has(more) && held.has(less) ? 0.5 : held.has(more) - held.has(less);
  };
  const pushes = Object.entries(AXES).map(([axis, keys]) => [axis, push(axis, keys)]);
  return { pushes: Object.fromEntries(pushes), byKeys: true };
}
