// Draws a run's path. The cost follows the ink on the screen, not the length of the run: strokes
// are a few pixels long at least, and one that would cover another of its shade is left out.

import { camera } from "./camera.js";

const STROKE = 4; // px
const CELL = 3; // px
const BATCH = 64; // strokes in a path; one huge path is far slower to rasterise

let inked = new Uint32Array(0); // per cell, a bit for each shade; past 32 they share bits

export function drawPath(pen, run, { shades, of }, start = 0, stop = run.length) {
  const { width, height } = camera;
  const [a, b, c, d, e, f] = camera.matrix();
  const columns = Math.ceil(width / CELL) + 1;
  const cells = columns * (Math.ceil(height / CELL) + 1);
  inked = inked.length === cells ? inked.fill(0) : new Uint32Array(cells);
  const cellAt = (x, y) =>
    x >= 0 && y >= 0 && x < width && y < height
      ? ((y / CELL) | 0) * columns + ((x / CELL) | 0)
      : -1;

  const batches = shades.map(() => ({ paths: [], strokes: 0 }));
  const { pose } = run;
  let [fromX, fromY, penDown] = [NaN, NaN, -1];
  for (let i = start; i < stop; i++) {
    const x = a * pose[3 * i] + c * pose[3 * i + 1] + e;
    const y = b * pose[3 * i] + d * pose[3 * i + 1] + f;
    const length = Math.abs(x - fromX) + Math.abs(y - fromY);
    if (length < STROKE && i < stop - 1) continue;
    const shade = of(i);
    const bit = 1 << shade;
    const [from, to] = [cellAt(fromX, fromY), cellAt(x, y)];
    const middle = cellAt((x + fromX) / 2, (y + fromY) / 2);
    const covered = inked[from] & inked[middle] & inked[to] & bit;
    if (length >= 0 && (from >= 0 || to >= 0) && !covered) {
      const batch = batches[shade];
      const full = batch.strokes++ % BATCH === 0;
      if (full) batch.paths.push(new Path2D());
      const path = batch.paths.at(-1);
      if (full || penDown !== shade) path.moveTo(fromX, fromY);
      path.lineTo(x, y);
      penDown = shade;
      // Not its end, or the next short stroke could seem covered already.
      for (const cell of [from, middle]) if (cell >= 0) inked[cell] |= bit;
    } else {
      penDown = -1;
    }
    fromX = x;
    fromY = y;
  }
  for (const [i, { colour, width }] of shades.entries()) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    for (const path of batches[i].paths) pen.stroke(path);
  }
}

export const plain = (colour, width) => ({ shades: [{ colour, width }], of: () => 0 });
