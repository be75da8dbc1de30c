// What the page knows, and who to tell when it changes.

export const state = {
  link: { state: "connecting" },
  quiet: false, // linked, but telemetry has paused
  delay: null, // the latest round trip, in seconds
  robot: null, // its Description
  task: null, // changes only if the robot comes back with another
  operators: [],
  live: null, // the newest Telemetry
  driver: "nobody",
  mine: false, // this page armed the present run
  unsure: false, // the policy is driving with little support
  runs: [],
  lessons: [],
  scenery: {},
  primitives: [], // their names; a tick's `primitive` counts these from 1
  available: [], // skills that could be added as primitives
  sources: [],

  run: null, // the Run on show
  ticks: 0, // its length, which grows while it is driven
  other: null, // a Run to compare it with
  cursor: null, // a tick of the run on show
  selection: null, // { start, stop }: ticks start to stop - 1
  tags: [],
  suggestions: [],
  replaying: false,
  advice: null, // { operator, parameter, draft }: chosen but not yet applied
  preview: null, // the actions that it would teach
  unsent: 0, // lessons that the robot has yet to acknowledge

  trial: null, // the source whose trial run awaits the teacher's word
  switching: null, // the learner that the robot is changing to

  teacher: "", // a name
  teach: true,
  limit: {}, // { seconds } or { laps } after which practice ends

  pace: 1, // the share of top speed that a held key asks for
  axes: {}, // for each axis of the keys and sticks, the place of the action that it moves
  pad: null, // the gamepad's name
  colouring: "support",
  following: false,
  tool: "select",
  tab: "drive",
};

const watchers = new Map();
const stale = new Set();

export function set(changes) {
  const told = new Set();
  for (const [key, value] of Object.entries(changes)) {
    if (state[key] === value) continue;
    state[key] = value;
    for (const watcher of watchers.get(key) ?? []) told.add(watcher);
  }
  for (const watcher of told) watcher();
}

/** Call `watcher` at once whenever one of `keys` changes. */
export function watch(keys, watcher) {
  for (const key of keys) watchers.set(key, [...(watchers.get(key) ?? []), watcher]);
}

/** Call `paint` before the next frame whenever one of `keys` changes. Returns a way to force it. */
export function show(keys, paint) {
  const request = () => {
    if (!stale.size) requestAnimationFrame(paintStale);
    stale.add(paint);
  };
  watch(keys, request);
  request();
  return request;
}

function paintStale() {
  const paints = [...stale];
  stale.clear();
  for (const paint of paints) paint();
}
