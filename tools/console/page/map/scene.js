// Everything on the map, from the ground up.

import { floats, roundStep } from "../numbers.js";
import { ADVICE, BLUE, COMPARED_PATH, colouring, INK, MUTED, SELECTED } from "../palette.js";
import { state } from "../store.js";
import { actionIndex, hasHead, onGround } from "../task.js";
import { camera } from "./camera.js";
import { drawKept } from "./layer.js";
import { drawPath, plain } from "./path.js";

const LINES = {
  left: { colour: MUTED, width: 2 },
  right: { colour: MUTED, width: 2 },
  centre: { colour: "#c3cad3", width: 1.5, dash: [8, 10] },
  route: { colour: "#0a7a3d", width: 2, dash: [8, 6] },
  start: { colour: INK, width: 3, mark: "Start" },
  goal: { colour: "#0a7a3d", width: 3, mark: "Goal" },
};
const OTHER_LINE = { colour: MUTED, width: 2, dash: [6, 6] };
const MARK = "M13 0a13 13 0 1 0-26 0a13 13 0 1 0 26 0H40m-8-6 8 6-8 6";
const SCALE_BAR = 40; // px, at least
const LOOK_AHEAD = 1.2; // seconds of the present command that are drawn ahead of the robot

export function drawScene(pen) {
  const { run, other, selection, cursor, live, tags } = state;
  const shading = colouring(run, state.colouring);
  const drawGround = (pen) => {
    if (state.task && !state.scenery.left) drawGrid(pen);
    drawScenery(pen);
    if (other) drawPath(pen, other, plain(COMPARED_PATH.colour, COMPARED_PATH.width));
    if (run) drawPath(pen, run, shading);
  };
  if (state.following || state.driver !== "nobody")
    drawGround(pen); // new in every frame
  else
    drawKept(
      pen,
      [run, state.ticks, other, state.scenery, state.colouring, state.primitives],
      drawGround,
    );
  if (run?.length) {
    dot(pen, run, 0, 4, INK); // where it began
    if (selection) {
      // Over the whole path, so that it is plain which of several passes is selected.
      const { start, stop } = selection;
      for (const style of [plain(INK, 17), plain(SELECTED, 14), shading]) {
        drawPath(pen, run, style, start, stop);
      }
      for (const end of [start, stop - 1]) dot(pen, run, end, 7, SELECTED);
    }
    for (const [i, { start, stop }] of tags.entries()) flag(pen, run, (start + stop) >> 1, i + 1);
  }
  if (live?.pose) drawRobot(pen, live);
  if (selection && state.advice?.operator === "goal") drawNewGoal(pen, run, selection.stop - 1);
  if (run && cursor !== null) dot(pen, run, cursor, 6, "#fff");
  if (state.colouring === "primitive" && run?.length) namePrimitive(pen, shading);
  if (state.task) drawScale(pen);
}

function polyline(values) {
  const [a, b, c, d, e, f] = camera.matrix();
  const path = new Path2D();
  for (let i = 0; i < values.length; i += 2) {
    path.lineTo(a * values[i] + c * values[i + 1] + e, b * values[i] + d * values[i + 1] + f);
  }
  return path;
}

/** A circuit's lines end a step short of where they begin. */
function isLoop(values) {
  const step = Math.hypot(values[2] - values[0], values[3] - values[1]);
  return (
    values.length > 6 && Math.hypot(values.at(-2) - values[0], values.at(-1) - values[1]) < 3 * step
  );
}

/** On open ground, nothing else shows that the robot is moving. */
function drawGrid(pen) {
  const step = roundStep(SCALE_BAR / camera.scale);
  const reach =
    step * Math.ceil(Math.hypot(camera.width, camera.height) / 2 / camera.scale / step + 1);
  const [x, y] = [camera.x, camera.y].map((value) => step * Math.round(value / step));
  Object.assign(pen, { strokeStyle: "#c9d0c8", lineWidth: 1 });
  for (let d = -reach; d <= reach; d += step) {
    pen.stroke(polyline([x + d, y - reach, x + d, y + reach]));
    pen.stroke(polyline([x - reach, y + d, x + reach, y + d]));
  }
}

function drawScenery(pen) {
  const { scenery } = state;
  const paths = new Map();
  for (const [name, values] of Object.entries(scenery)) {
    paths.set(name, polyline(values));
    if (isLoop(values)) paths.get(name).closePath();
  }
  if (scenery.left && scenery.right && isLoop(scenery.left)) {
    const road = new Path2D(paths.get("left"));
    road.addPath(paths.get("right"));
    pen.fillStyle = "#fff";
    pen.fill(road, "evenodd");
  }
  for (const [name, path] of paths) {
    const { colour, width, mark, dash = [] } = LINES[name] ?? OTHER_LINE;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    if (mark) {
      drawMark(pen, mark, scenery[name]);
    } else {
      pen.setLineDash(dash);
      pen.stroke(path);
      pen.setLineDash([]);
    }
  }
}

/** A ring, with an arrow the way that the mark faces and its name to one side. */
function drawMark(pen, name, [x, y, aheadX, aheadY]) {
  const [[left, top], [toLeft, toTop]] = [camera.toScreen(x, y), camera.toScreen(aheadX, aheadY)];
  const angle = Math.atan2(toTop - top, toLeft - left);
  pen.save();
  pen.translate(left, top);
  pen.rotate(angle);
  pen.stroke(new Path2D(MARK));
  pen.restore();
  Object.assign(pen, { fillStyle: pen.strokeStyle, textAlign: "center" });
  pen.fillText(name, left - 36 * Math.sin(angle), top + 28 * Math.cos(angle) + 4);
}

function drawNewGoal(pen, run, tick) {
  const [x, y, heading] = run.pose.subarray(3 * tick);
  Object.assign(pen, { strokeStyle: ADVICE, lineWidth: 3 });
  drawMark(pen, "As the goal", [x, y, x + Math.cos(heading), y + Math.sin(heading)]);
}

function outline(pen, fill) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: INK, lineWidth: 2 });
  pen.fill();
  pen.stroke();
}

function dot(pen, run, tick, radius, fill) {
  pen.beginPath();
  pen.arc(...camera.toScreen(run.x(tick), run.y(tick)), radius, 0, 2 * Math.PI);
  outline(pen, fill);
}

function flag(pen, run, tick, number) {
  const [x, y] = camera.toScreen(run.x(tick), run.y(tick));
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x, y - 30);
  pen.rect(x, y - 30, 22, 16);
  outline(pen, "#fff");
  Object.assign(pen, { fillStyle: INK, textAlign: "center" });
  pen.fillText(number, x + 11, y - 18);
}

/** In words, so that no colour need be told from another: at the cursor, or else at the robot. */
function namePrimitive(pen, { shades, of }) {
  const { run, cursor, driver } = state;
  const tick = driver === "policy" ? run.length - 1 : cursor;
  if (tick === null) return;
  const { label } = shades[of(tick)];
  const [x, y] = camera.toScreen(run.x(tick), run.y(tick));
  pen.beginPath();
  pen.roundRect(x + 22, y - 11, pen.measureText(label).width + 14, 22, 5);
  outline(pen, "#fff");
  Object.assign(pen, { fillStyle: INK, textAlign: "left" });
  pen.fillText(label, x + 29, y + 4);
}

function drawRobot(pen, { pose: [x, y, heading = 0], scan, applied, driver }) {
  const { scale } = camera;
  pen.save();
  pen.translate(...camera.toScreen(x, y));
  pen.rotate(camera.up - heading - Math.PI / 2);
  pen.scale(1, -1); // the robot's own frame, in pixels: x ahead, y to its left

  const seen = floats(scan);
  const size = seen.length < 10 ? 12 : scale > 20 ? 5 : 3; // a few blobs, or a laser's points
  pen.fillStyle = "#c2410c";
  for (let i = 0; i < seen.length; i += 2) {
    pen.fillRect(seen[i] * scale - size / 2, seen[i + 1] * scale - size / 2, size, size);
  }
  pen.beginPath();
  if (onGround()) {
    drawIntent(pen, applied[actionIndex("speed")] * scale, applied[actionIndex("turn")]);
    const nose = Math.max(11, 0.22 * scale);
    pen.beginPath();
    for (const [ahead, left] of [
      [1, 0],
      [-0.8, 0.7],
      [-0.4, 0],
      [-0.8, -0.7],
    ]) {
      pen.lineTo(nose * ahead, nose * left);
    }
    pen.closePath();
  } else {
    pen.arc(0, 0, 9, 0, 2 * Math.PI);
  }
  outline(pen, { nobody: "#fff", teacher: "#17a398", policy: BLUE }[driver]);
  pen.restore();
}

/** Where the present command leads: what makes steering by keys easy to judge. */
function drawIntent(pen, speed, turn) {
  const step = LOOK_AHEAD / 12;
  let [x, y] = [0, 0];
  for (let t = 0; t < LOOK_AHEAD; t += step) {
    pen.lineTo(x, y);
    x += speed * step * Math.cos(turn * (t + step / 2));
    y += speed * step * Math.sin(turn * (t + step / 2));
  }
  Object.assign(pen, { strokeStyle: "#10151c55", lineWidth: 4 });
  pen.stroke();
}

function drawScale(pen) {
  const unit = onGround() ? " m" : hasHead() ? " rad" : "";
  const metres = roundStep(SCALE_BAR / camera.scale);
  const [right, y] = [camera.width - 16, camera.height - 16];
  Object.assign(pen, { fillStyle: INK, textAlign: "right" });
  pen.fillRect(right - metres * camera.scale, y, metres * camera.scale, 3);
  pen.fillText(`${+metres.toPrecision(1)}${unit}`, right, y - 6);
}
