// Finds ticks by place, on a path that may cover the same ground many times.

/** The nearest tick of each pass within `reach` of a point, earliest first. */
export function passesNear(run, x, y, reach) {
  const passes = [];
  let best = null;
  for (let tick = 0; tick < run.length; tick++) {
    const gap = run.gap(tick, x, y);
    if (gap <= reach && !(best?.gap <= gap)) best = { tick, gap };
    if (best && !(gap <= 2 * reach)) {
      passes.push(best);
      best = null;
    }
  }
  return best ? [...passes, best] : passes;
}

/** The tick nearest a point that the path reaches from `tick` without straying from that point. */
export function slideAlong(run, tick, x, y, slack) {
  let best = tick;
  const limit = run.gap(tick, x, y) + slack;
  for (const step of [1, -1]) {
    for (let i = tick + step; i >= 0 && i < run.length && run.gap(i, x, y) <= limit; i += step) {
      if (run.gap(i, x, y) < run.gap(best, x, y)) best = i;
    }
  }
  return best;
}
