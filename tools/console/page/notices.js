// One passing message at a time, over the map.

import { $, el, fill } from "./dom.js";

const SECONDS = { good: 8, plain: 5, bad: 12 };
let timer;

export function notify(tone, text, action) {
  const box = $("notice");
  box.dataset.tone = tone;
  box.hidden = false;
  fill(box, el("span", {}, text), action && el("button", { onclick: action.run }, action.label));
  clearTimeout(timer);
  timer = setTimeout(dismiss, 1000 * SECONDS[tone]);
}

export function dismiss() {
  $("notice").hidden = true;
}
