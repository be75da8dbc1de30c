// One run's ticks, as columns that can grow while it is driven.

import { ask } from "./link.js";
import { clamp, floats, RATE } from "./numbers.js";

export const [POLICY, TEACHER, TEACHING] = [0, 1, 2]; // who drove a tick
const SPEED_WINDOW = 4; // ticks

export class Run {
  length = 0;
  topSpeed = 0;
  primitives = new Set(); // the numbers of those that drove
  info = null; // the robot's RunInfo, once the ticks are the robot's own record

  constructor(id, actions) {
    this.id = id;
    this.actions = actions;
    this.widths = {
      t: 1,
      control: 1,
      primitive: 1,
      kappa: 1,
      speed: 1,
      pose: 3,
      asked: actions,
      applied: actions,
    };
    for (const name in this.widths) this[name] = new Float32Array(0);
  }

  static async fetch(id, actions) {
    const run = new Run(id, actions);
    for (;;) {
      const page = await ask("GetTicks", { run: id, start: run.length });
      const columns = Object.entries(page.columns).map(([name, data]) => [name, floats(data)]);
      const added = run.append(Object.fromEntries(columns));
      run.info = page.run;
      if (!added || run.length >= page.run.ticks) return run;
    }
  }

  append(columns) {
    const start = this.length;
    this.length += columns.t.length;
    for (const [name, width] of Object.entries(this.widths)) {
      if (this[name].length < this.length * width) {
        const grown = new Float32Array(2 * this.length * width);
        grown.set(this[name]);
        this[name] = grown;
      }
      if (columns[name]) this[name].set(columns[name], start * width);
    }
    for (let i = start; i < this.length; i++) {
      const before = Math.max(0, i - SPEED_WINDOW);
      this.speed[i] =
        this.gap(i, this.x(before), this.y(before)) / (this.t[i] - this.t[before]) || 0;
      if (this.control[i] === POLICY) this.primitives.add(this.primitive[i]);
      this.topSpeed = Math.max(this.topSpeed, this.speed[i]);
    }
    return this.length - start;
  }

  /** Grow to match telemetry. Ticks whose telemetry was lost are bridged until the run ends. */
  follow(live) {
    const teacher = live.teaching ? TEACHING : TEACHER;
    const pose = live.pose ?? [NaN, NaN, NaN];
    while (this.length < live.run_ticks) {
      const [last, missing] = [this.length - 1, live.run_ticks - this.length];
      const bridged = (value, k) => value + (this.pose[3 * last + k] - value) * (1 - 1 / missing);
      this.append({
        t: [this.length / RATE],
        control: [live.driver === "policy" ? POLICY : teacher],
        primitive: [live.primitive],
        kappa: [live.kappa ?? NaN],
        pose: missing > 1 && last >= 0 ? pose.map(bridged) : pose,
        asked: live.asked,
        applied: live.applied,
      });
    }
  }

  x(tick) {
    return this.pose[3 * tick];
  }

  y(tick) {
    return this.pose[3 * tick + 1];
  }

  gap(tick, x, y) {
    return Math.sqrt((this.x(tick) - x) ** 2 + (this.y(tick) - y) ** 2);
  }

  /** The segment that holds both ticks, within the run. */
  span(one, another) {
    const [start, last] = [Math.min(one, another), Math.max(one, another)].map((tick) =>
      clamp(Math.round(tick), 0, this.length - 1),
    );
    return { start, stop: last + 1 };
  }
}
