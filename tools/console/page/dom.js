// Text only ever enters the page as text nodes, so no name can become markup.

export const $ = (id) => document.getElementById(id);

/** `el("button.primary", { onclick }, "Go")`. False and null children are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, ...children);
  return Object.assign(element, properties);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child !== false && child != null));
}

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const kbd = (key) => el("kbd", {}, key);

/** Keys 1 to 9 and 0 are the first ten of a list; with Shift, the next ten. */
export const numberKey = (i) => i < 20 && kbd(`${i < 10 ? "" : "⇧"}${(i + 1) % 10}`);

/** `choices` are [value, label] pairs. */
export function picker(ariaLabel, choices, value, pick) {
  const options = choices.map(([each, label]) => el("option", { value: each }, label));
  return el("select", { ariaLabel, value, onchange: (event) => pick(event.target.value) }, options);
}

/** A fresh pen for a canvas in the page, with its width and height. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  return [freshPen(canvas, width, height), width, height];
}

/** Size and clear a canvas, and give a 2D context that counts in CSS pixels. */
export function freshPen(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  pen.font = "600 12px Inter, system-ui, sans-serif";
  return pen;
}

/** Follow a press until it ends. `click` runs instead if the pointer never really moved. */
export function drag(press, { move, click, end }) {
  const target = press.currentTarget;
  let moved = false;
  const follow = (event) => {
    moved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
    if (moved) move?.(event);
  };
  const release = () => {
    target.removeEventListener("pointermove", follow);
    if (!moved) click?.();
    end?.();
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", follow);
  target.addEventListener("lostpointercapture", release, { once: true });
}
