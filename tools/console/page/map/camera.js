// Which part of the world the map shows, and which way up.

import { clamp } from "../numbers.js";

const NORTH = Math.PI / 2;
const MARGIN = 60; // px

const EASE = 0.22; // the share of the way that it turns and zooms in each frame

export const camera = {
  x: 0,
  y: 0,
  up: NORTH, // the heading that points up the screen
  scale: 40, // px per metre
  followZoom: 1,
  width: 1,
  height: 1,

  /** [a, b, c, d, e, f], so that a point is at a x + c y + e, b x + d y + f on the screen. */
  matrix() {
    const [sin, cos] = [Math.sin(this.up) * this.scale, Math.cos(this.up) * this.scale];
    const [e, f] = [-sin * this.x + cos * this.y, cos * this.x + sin * this.y];
    return [sin, -cos, -cos, -sin, e + this.width / 2, f + this.height / 2];
  },

  toScreen(x, y) {
    const [a, b, c, d, e, f] = this.matrix();
    return [a * x + c * y + e, b * x + d * y + f];
  },

  toWorld(left, top) {
    const { x, y } = new DOMMatrix(this.matrix()).inverse().transformPoint({ x: left, y: top });
    return [x, y];
  },

  /** Move so that a point of the world lies at a point of the screen. */
  pin([x, y], left, top) {
    const [underX, underY] = this.toWorld(left, top);
    this.x += x - underX;
    this.y += y - underY;
  },

  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const point = this.toWorld(left, top);
    this.scale = clamp(this.scale * factor, 0.05, 5000);
    this.pin(point, left, top);
  },

  /** Ride behind the robot, seeing `metres` from top to bottom. False once settled. */
  follow([x, y, heading], metres) {
    const turn = Math.atan2(Math.sin(heading - this.up), Math.cos(heading - this.up));
    const zoom = (this.followZoom * this.height) / metres / this.scale;
    this.up += EASE * turn;
    this.scale *= zoom ** EASE;
    this.pin([x, y], this.width / 2, 0.72 * this.height);
    return Math.abs(turn) + Math.abs(zoom - 1) > 0.005;
  },

  /** Show all of some lines, each `[values, stride]`, and at least `least` across. The first
   * `covered` pixels from the left are kept clear. */
  fit(lines, least, covered) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const [values, stride] of lines) {
      for (let i = 0; i < values.length; i += stride) {
        if (values[i] < left) left = values[i];
        if (values[i] > right) right = values[i];
        if (values[i + 1] < bottom) bottom = values[i + 1];
        if (values[i + 1] > top) top = values[i + 1];
      }
    }
    if (left > right) return;
    const room = (pixels, size) => Math.max(MARGIN, pixels - 2 * MARGIN) / Math.max(size, least);
    this.scale = Math.min(
      room(this.width - covered, right - left),
      room(this.height, top - bottom),
    );
    [this.x, this.y, this.up] = [(left + right) / 2, (bottom + top) / 2, NORTH];
    this.x -= covered / 2 / this.scale;
  },
};
