// Other skills as parts of this one.

import { $, el, fill } from "../dom.js";
import { deliver } from "../lessons.js";
import { ask, oneAtATime } from "../link.js";
import { notify } from "../notices.js";
import { primitiveShade, swatch } from "../palette.js";
import { set, show, state, watch } from "../store.js";
import { refresh } from "../sync.js";
import { count, whereStored } from "../words.js";

// The robot opens every skill in its folder to answer, so this is asked only as the tab opens.
const fetchAvailable = oneAtATime(async () => {
  if (state.tab !== "skill") return;
  set({ available: (await ask("ListPrimitives")).available });
});

async function change(done, kind, fields) {
  notify("plain", `Sending “${fields.name}”…`);
  await deliver(kind, fields);
  notify("good", `${done} ${whereStored()}: the primitive “${fields.name}”.`);
  await refresh();
  set({ colouring: "primitive" });
}

function row(name) {
  const { lessons, primitives, available, driver } = state;
  const place = primitives.indexOf(name);
  const standing = lessons.filter((each) => each.primitive === name && !each.undone).length;
  const button = (label, ...request) => {
    const [ariaLabel, disabled] = [`${label} ${name}`, driver !== "nobody"];
    return el("button", { ariaLabel, disabled, onclick: () => change(...request) }, label);
  };
  const [facts, ...buttons] =
    place < 0
      ? ["not added", button("Add", "Stored", "AddPrimitive", { name })]
      : standing
        ? [
            count(standing, "lesson"),
            available.includes(name) && button("Update", "Updated", "AddPrimitive", { name }),
            button("Undo", "Undone", "UndoPrimitive", { name }),
          ]
        : ["undone", button("Redo", "Restored", "UndoPrimitive", { name, undone: false })];
  return el(
    "li.row",
    {},
    place < 0 ? el("i.swatch") : swatch(primitiveShade(place)),
    el("b", { title: name }, name),
    el("small.grow", {}, facts),
    buttons,
  );
}

export function startPrimitives() {
  watch(["tab"], fetchAvailable);
  show(["lessons", "available", "driver"], () => {
    const names = [...new Set([...state.primitives, ...state.available])];
    const none = "Other skills for this task, in this skill’s folder, can be added as its parts.";
    fill($("primitives"), names.length ? names.map(row) : el("li.hint", {}, none));
  });
}
