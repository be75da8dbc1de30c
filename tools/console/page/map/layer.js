// A drawing of the world that is kept, with a margin, so that panning only has to copy it.

import { freshPen } from "../dom.js";
import { camera } from "./camera.js";

const MARGIN = 300; // px

const canvas = new OffscreenCanvas(1, 1);
let kept = { inputs: [] };

/** Put on `pen` what `draw` would, calling it only if `inputs` changed or the view moved far. */
export function drawKept(pen, inputs, draw) {
  const { width, height, scale, up } = camera;
  const offset = () => {
    const [x, y] = camera.toScreen(kept.x, kept.y);
    return [x - width / 2, y - height / 2];
  };
  inputs = [...inputs, width, height, scale, up, devicePixelRatio];
  const changed = inputs.some((input, i) => input !== kept.inputs[i]);
  if (changed || offset().some((pixels) => Math.abs(pixels) > MARGIN)) {
    kept = { inputs, x: camera.x, y: camera.y };
    Object.assign(camera, { width: width + 2 * MARGIN, height: height + 2 * MARGIN });
    draw(freshPen(canvas, camera.width, camera.height));
    Object.assign(camera, { width, height });
  }
  pen.save();
  pen.resetTransform();
  pen.drawImage(
    canvas,
    ...offset().map((pixels) => Math.round((pixels - MARGIN) * devicePixelRatio)),
  );
  pen.restore();
}
