// A button for each thing the teacher can say.

import { $, el, fill, numberKey, picker } from "../dom.js";
import { notify } from "../notices.js";
import { set, show, state } from "../store.js";
import { actionOf, adviceLabel, byUsefulness, parametersOf, spaced } from "../words.js";

const FEW_ACTIONS = 3; // with more, the buttons of one action show at a time

let focus = null; // that action's name

const adjustable = () => state.task.actions.filter(({ kind }) => kind !== "discrete");

function choices() {
  if (!state.task) return [];
  const crowded = adjustable().length > FEW_ACTIONS;
  const shown = ({ name }) => !crowded || (actionOf(name)?.name ?? focus) === focus;
  return byUsefulness(state.operators.filter(shown)).flatMap((operator) =>
    parametersOf(operator).map((parameter, i) => ({
      operator: operator.name,
      parameter,
      first: !i,
    })),
  );
}

function choose({ operator, parameter }) {
  if (!state.selection) return notify("plain", "First drag along the path to select a stretch.");
  set({ tab: "coach" });
  set({ advice: { operator, parameter } });
}

export function chooseByNumber(place) {
  const choice = choices()[place];
  if (choice) choose(choice);
}

function button(choice, i) {
  const { advice, selection } = state;
  const label = adviceLabel(choice);
  const ariaPressed = advice?.operator === choice.operator && advice.parameter === choice.parameter;
  const title = `${label} (${choice.operator} ${choice.parameter})`;
  return el(
    choice.first ? "button.first" : "button",
    { ariaPressed, title, disabled: !selection, onclick: () => choose(choice) },
    el("span", {}, label),
    numberKey(i),
  );
}

function paint() {
  const focused = [...$("operators").children].indexOf(document.activeElement);
  fill($("operators"), choices().map(button));
  if (focused >= 0) $(state.advice ? "apply" : "select-all").focus();
}

export function startOperators() {
  show(["task"], () => {
    const names = state.task ? adjustable().map(({ name }) => [name, spaced(name)]) : [];
    if (names.length <= FEW_ACTIONS) return;
    focus = names[0][0];
    const pick = (name) => {
      focus = name;
      paint();
    };
    fill($("operator-focus"), el("span", {}, "About"), picker("Action", names, focus, pick));
  });
  show(["operators", "advice", "selection"], paint);
}
