// What a press on the map does. To add a tool, add an entry to TOOLS.
//
// `press(x, y)` gets a point of the world and returns any of `{ move(x, y), click(), end() }`,
// or null to let the press pan the map. A tool with `act` instead is a plain button.

import { select } from "../coach/selection.js";
import { echo } from "../drive/pilot.js";
import { request } from "../link.js";
import { notify } from "../notices.js";
import { set, state } from "../store.js";
import { fetchScenery } from "../sync.js";
import { camera } from "./camera.js";
import { passesNear, slideAlong } from "./passes.js";

const REACH = 14; // px
const AS_NEAR = 3; // px by which passes may differ and still look like one line

const reach = () => REACH / camera.scale;

/** The pass that a person means: the selected one, else the latest of the nearest. */
export function passAt(x, y) {
  const { run, selection } = state;
  const passes = run ? passesNear(run, x, y, reach()) : [];
  if (!passes.length) return null;
  const nearest = Math.min(...passes.map(({ gap }) => gap)) + AS_NEAR / camera.scale;
  const selected = selection && slideAlong(run, selection.start, x, y, reach());
  const pass =
    passes.find(
      ({ tick }) => tick === selected || (tick >= selection?.start && tick < selection.stop),
    ) ?? passes.findLast(({ gap }) => gap <= nearest);
  return { passes, index: passes.indexOf(pass), tick: pass.tick };
}

function pressPath(x, y) {
  const found = passAt(x, y);
  if (!found) return null;
  const { run, selection } = state;
  const { passes, index } = found;
  const wide = selection && selection.stop - selection.start > 1;
  const ends = wide ? [selection.start, selection.stop - 1] : [];
  const grabbed = ends.findIndex((end) => run.gap(end, x, y) < reach() / 1.5);
  let [anchor, tick] = grabbed < 0 ? [found.tick, found.tick] : [ends[1 - grabbed], ends[grabbed]];
  return {
    move(x, y) {
      tick = slideAlong(run, tick, x, y, reach());
      select(run.span(anchor, tick));
      set({ cursor: tick });
    },
    click() {
      const again = !wide && selection?.start === tick;
      const chosen = again ? (index + passes.length - 1) % passes.length : index;
      select(run.span(passes[chosen].tick, passes[chosen].tick));
      if (passes.length > 1) {
        notify("plain", `Pass ${chosen + 1} of ${passes.length} here. Click again for another.`);
      }
    },
  };
}

async function place(x, y) {
  const { centre } = state.scenery;
  const gaps = Array.from({ length: centre.length / 2 }, (_, i) =>
    Math.hypot(centre[2 * i] - x, centre[2 * i + 1] - y),
  );
  const nearest = gaps.reduce((best, gap, i) => (gap < gaps[best] ? i : best), 0);
  set({ tool: "select" });
  await request("Place", { along: nearest / gaps.length });
  await fetchScenery();
}

function setGoal(x, y) {
  const [fromX, fromY] = state.live?.pose ?? [x, y];
  let heading = Math.atan2(y - fromY, x - fromX);
  return {
    move(toX, toY) {
      heading = Math.atan2(toY - y, toX - x);
      set({ scenery: { ...state.scenery, goal: Float32Array.of(x, y, toX, toY) } });
    },
    end() {
      set({ tool: "select" });
      request("SetGoal", { ...echo(), pose: [x, y, heading] })
        .then(() => notify("good", "The goal is set."))
        .finally(fetchScenery);
    },
  };
}

async function markStart() {
  await request("MarkStart", echo());
  notify("good", "The start is marked where the robot stands.");
}

const takes = (mark) => state.robot?.marks.includes(mark) && state.driver === "nobody";

export function useTool(name) {
  const { act, hint } = TOOLS[name];
  if (act) return act();
  set({ tool: name });
  notify("plain", hint);
}

export const TOOLS = {
  start: { label: "Mark start", offered: () => takes("start"), act: markStart },
  goal: {
    label: "Set goal",
    hint: "Press where it should end up, and drag the way it should face.",
    offered: () => takes("goal"),
    press: setGoal,
  },
  select: { press: pressPath },
  place: {
    label: "Move robot",
    hint: "Click the track where the robot should stand.",
    offered: () => state.robot?.simulated && state.scenery.centre && state.driver === "nobody",
    press: (x, y) => ({ click: () => place(x, y) }),
  },
};
