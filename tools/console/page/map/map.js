// The map: its canvas, its pointer and its buttons.

import { $, drag, el, fill, surface } from "../dom.js";
import { clamp } from "../numbers.js";
import { COMPARED_PATH, colouring, colourings, swatch } from "../palette.js";
import { set, show, state, watch } from "../store.js";
import { actionIndex, hasHead, onGround } from "../task.js";
import { runLabel } from "../words.js";
import { camera } from "./camera.js";
import { drawScene } from "./scene.js";
import { passAt, TOOLS, useTool } from "./tools.js";

const canvas = $("map");
let repaint;
let settling = false;
let fitted = false; // the view is the fitted one, and stays so as things grow

const poses = (run) => [run.pose.subarray(0, 3 * run.length), 3];

/** How much must be in view to drive by: less for a small, slow robot. */
const surroundings = () =>
  onGround() ? clamp(15 * state.robot.high[actionIndex("speed")], 2.5, 9) : 1;

export function fitView() {
  fitted = true;
  set({ following: false });
  repaint();
}

function fit() {
  const { run, other, scenery, live } = state;
  const lines = [run, other].filter((each) => each?.length).map(poses);
  if (!lines.length) lines.push(...Object.values(scenery).map((values) => [values, 2]));
  if (scenery.goal) lines.push([scenery.goal, 2]);
  const covered = $("guide").offsetWidth;
  camera.fit(lines.length ? lines : [[live?.pose ?? [], 3]], surroundings(), covered);
}

function paint() {
  const [pen, width, height] = surface(canvas);
  Object.assign(camera, { width, height });
  const { following, live } = state;
  if (following && live?.pose) settling = camera.follow(live.pose, surroundings());
  else if (fitted) fit();
  drawScene(pen);
}

function zoom(factor, ...around) {
  fitted = false;
  if (state.following) camera.followZoom = clamp(camera.followZoom * factor, 0.05, 10);
  else camera.zoom(factor, ...around);
  repaint();
}

const pointed = (event) => camera.toWorld(event.offsetX, event.offsetY);

function press(event) {
  const point = pointed(event);
  const use = event.button === 0 && !event.shiftKey && TOOLS[state.tool].press(...point);
  if (use) fitted = false; // the view must hold still under the pointer
  if (use) return drag(event, { ...use, move: (to) => use.move?.(...pointed(to)) });
  drag(event, {
    move(to) {
      fitted = false;
      set({ following: false });
      camera.pin(point, to.offsetX, to.offsetY);
      repaint();
    },
    click: () => set({ selection: null }),
  });
}

function hover(event) {
  if (event.buttons || state.replaying) return;
  const tick = passAt(...pointed(event))?.tick ?? null;
  canvas.style.cursor = tick === null && state.tool === "select" ? "grab" : "crosshair";
  set({ cursor: tick });
}

function paintLegend() {
  const { run, other } = state;
  const shading = colouring(run, state.colouring);
  const shades = [...(shading.legend ?? shading.shades)];
  if (other) shades.push({ label: runLabel(other.id), ...COMPARED_PATH });
  const key = (shade) => el("span", { title: shade.hint ?? "" }, swatch(shade), shade.label);
  const unit = state.colouring === "speed" && onGround() && el("span", {}, "m/s");
  const title = hasHead() && el("b", {}, "Head’s path");
  const seen = state.live?.scan ? el("span", {}, el("i.square"), "It sees") : null;
  fill($("legend"), title, shades.map(key), unit, seen);
  $("legend").hidden = !run;
}

function paintButtons() {
  const buttons = Object.entries(TOOLS).filter(([, tool]) => tool.offered?.());
  const button = ([name, { label, act }]) => {
    const chosen = state.tool === name;
    const onclick = () => (chosen ? set({ tool: "select" }) : useTool(name));
    return el("button", { ariaPressed: act ? null : chosen, onclick }, label);
  };
  fill($("map-tools"), buttons.map(button));
  $("follow").ariaPressed = state.following;
  $("follow").hidden = !onGround() || state.robot.offline;
  for (const each of $("colouring").children) {
    each.ariaPressed = each.value === state.colouring;
    each.hidden = !colourings().includes(each.value);
  }
}

export function nextColouring() {
  const all = colourings();
  set({ colouring: all[(all.indexOf(state.colouring) + 1) % all.length] });
}

/** A log of a table has no poses. Its plots get the room, unless a robot needs the map. */
function paintRoom() {
  const pathless = Boolean(state.robot?.offline && state.run && !state.run.topSpeed);
  $("stage").classList.toggle("pathless", pathless);
  $("no-path").hidden = !pathless;
}

export function startMap() {
  repaint = show(
    ["run", "ticks", "other", "selection", "cursor", "tags", "scenery", "colouring", "following"],
    paint,
  );
  show(["run", "other", "runs", "colouring", "primitives"], paintLegend);
  show(["run"], paintRoom);
  watch(["primitives", "advice"], repaint);
  watch(["ticks"], () => state.colouring !== "support" && paintLegend());
  show(
    ["robot", "scenery", "driver", "tool", "following", "colouring", "primitives"],
    paintButtons,
  );
  new ResizeObserver(repaint).observe(canvas);

  let drawn;
  watch(["live"], () => {
    const now = `${state.live?.pose} ${state.driver}`;
    if (now !== drawn || (settling && state.following)) repaint();
    drawn = now;
  });
  watch(["task", "run", "other", "driver"], () => {
    const riding = state.driver !== "nobody" || !state.run;
    if (riding && onGround()) set({ following: true, tool: "select" });
    else fitView();
  });

  canvas.onpointerdown = press;
  canvas.onpointermove = hover;
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -200, 200) / 400), event.offsetX, event.offsetY);
  };
  $("zoom-in").onclick = () => zoom(1.5);
  $("zoom-out").onclick = () => zoom(1 / 1.5);
  $("fit").onclick = fitView;
  $("follow").onclick = () => set({ following: !state.following });
  for (const each of $("colouring").children) each.onclick = () => set({ colouring: each.value });
}
