// Each teacher's lessons of one kind are a source: its weight, and a run with it in the lead.

import { $, el, fill } from "../dom.js";
import { tryOut } from "../drive/pilot.js";
import { ask, oneAtATime } from "../link.js";
import { percent } from "../numbers.js";
import { set, show, state, watch } from "../store.js";
import { count, sourceLabel } from "../words.js";

const DISTRUSTED = 0.5; // a weight below this is that of a source shown to do worse than another

const fetchSources = oneAtATime(async () => {
  if (state.tab !== "skill") return;
  set({ sources: (await ask("ListSources")).sources });
});

function warning({ name, weight, driven }) {
  const [lead, reason] =
    weight < DISTRUSTED
      ? ["An untrusted source", "Its runs went worse than another’s. "]
      : driven < 1
        ? ["An unproven source", "Nothing shows yet that it can be trusted. "]
        : ["This source", ""];
  const start = () => {
    set({ trial: null });
    return tryOut(name);
  };
  const text = `${reason}It overrules the others wherever it can. Be ready to stop it.`;
  return el(
    "div.caution",
    { role: "alert" },
    el("p", {}, el("b", {}, `${lead} will drive the robot. `), text),
    el(
      "div.row",
      {},
      el("button.primary", { onclick: start }, "Start the trial run"),
      el("button", { onclick: () => set({ trial: null }) }, "Cancel"),
    ),
  );
}

function row(source) {
  const { name, lessons, driven, weight } = source;
  const { trial, driver, sources, robot } = state;
  const tried = driven < 0.05 ? "untried" : `drove ${count(+driven.toFixed(1), "rated run")}`;
  const offer = {
    ariaLabel: `Try ${name}`,
    ariaPressed: trial === name,
    disabled: driver !== "nobody",
    onclick: () => set({ trial: trial === name ? null : name }),
  };
  return el(
    "li.card",
    {},
    el(
      "div.row",
      {},
      el(
        "div.grow.titled",
        {},
        el("b", { title: name }, sourceLabel(name)),
        el("small", {}, `${count(lessons, "lesson")} · ${tried}`),
      ),
      el(
        "div.weight",
        { title: "Its weight, beside the best source’s" },
        el("b", {}, weight < 0.01 ? "<1%" : percent(weight)),
        el("progress", { value: weight, ariaLabel: `Weight of ${name}` }),
      ),
      sources.length > 1 && !robot.offline && el("button", offer, "Try"),
    ),
    trial === name && warning(source),
  );
}

export function startSources() {
  watch(["tab", "lessons"], fetchSources);
  watch(["tab", "driver"], () => set({ trial: null }));
  show(["sources", "trial", "driver"], () => {
    const none = el("li.hint", {}, "None until it has a lesson.");
    fill($("sources"), state.sources.length ? state.sources.map(row) : none);
    $("sources").querySelector(".caution")?.scrollIntoView({ block: "nearest" });
  });
}
