// Builds an operator from others: order the children, give each its range, define the parameters.

import { $, el, fill, picker, write } from "../dom.js";
import { ask, Failure } from "../link.js";
import { notify } from "../notices.js";
import { clamp } from "../numbers.js";
import { set, show, state } from "../store.js";
import { refresh } from "../sync.js";
import { adviceLabel, byUsefulness, parametersOf, sentence, whereStored } from "../words.js";

let children = []; // { operator, start, stop }
let parameters = [{ name: "apply", passed: [] }]; // `passed` has one parameter per child
let previewed = 0;

const named = (name) => state.operators.find((each) => each.name === name);

function draft() {
  return {
    name: $("builder-name").value.trim(),
    children: structuredClone(children),
    parameters: Object.fromEntries(
      parameters.map(({ name, passed }) => [name.trim(), [...passed]]),
    ),
  };
}

function preview() {
  write($("builder-error"), "");
  if (state.tab !== "build") return;
  const operator = draft();
  const replacing = named(operator.name)?.children.length;
  write($("builder-save"), replacing ? "Save over the old one" : "Save to the skill");
  operator.name ||= "new operator";
  const parameter = parameters[previewed].name.trim();
  const sound = parameter && children.length && children.every(({ start, stop }) => start < stop);
  set({ advice: sound ? { operator: operator.name, parameter, draft: operator } : null });
}

/** An event handler that changes the draft's shape, so that the form must be drawn again. */
const reshape = (change) => (event) => {
  change(event);
  previewed = Math.min(previewed, parameters.length - 1);
  paint();
};

/** Apply the same change to the children and to what each parameter passes them. */
function rearrange(change) {
  for (const list of [children, ...parameters.map(({ passed }) => passed)]) change(list);
}

function addChild(operator) {
  children.push({ operator, start: 0, stop: 1 });
  for (const { passed } of parameters) passed.push(parametersOf(named(operator))[0]);
}

function load(name) {
  const operator = named(name);
  $("builder-name").value = name;
  children = structuredClone(operator?.children ?? []);
  const entries = Object.entries(operator?.parameters ?? { apply: [] });
  parameters = entries.map(([name, passed]) => ({ name, passed: [...passed] }));
}

function iconButton(symbol, ariaLabel, disabled, change) {
  return el(
    "button.icon",
    { ariaLabel, title: ariaLabel, disabled, onclick: reshape(change) },
    symbol,
  );
}

function childRow(child, i) {
  const bar = el("i");
  const drawBar = () => {
    Object.assign(bar.style, {
      left: `${100 * child.start}%`,
      right: `${100 - 100 * child.stop}%`,
    });
  };
  const percent = (end, ariaLabel) => {
    const value = Math.round(100 * child[end]);
    const input = el("input", { type: "number", min: 0, max: 100, step: 5, value, ariaLabel });
    input.oninput = () => {
      child[end] = clamp(input.valueAsNumber || 0, 0, 100) / 100;
      drawBar();
      preview();
    };
    return input;
  };
  drawBar();
  const raise = (list) => list.splice(i - 1, 0, ...list.splice(i, 1));
  return el(
    "li.card",
    {},
    el(
      "div.row",
      {},
      el("b.grow", {}, `${i + 1}. ${child.operator}`),
      iconButton("↑", "Move up", !i, () => rearrange(raise)),
      iconButton("✕", "Remove step", false, () => rearrange((list) => list.splice(i, 1))),
    ),
    el(
      "div.row",
      {},
      percent("start", "From, %"),
      el("div.range.grow", {}, bar),
      percent("stop", "To, %"),
      "%",
    ),
  );
}

function parameterRow(parameter, i) {
  const name = el("input.grow", {
    type: "text",
    value: parameter.name,
    maxLength: 60,
    ariaLabel: "Parameter name",
  });
  name.oninput = () => {
    parameter.name = name.value;
    preview();
  };
  const passes = children.map(({ operator }, k) => {
    const labels = parametersOf(named(operator)).map((each) => [
      each,
      adviceLabel({ operator, parameter: each }),
    ]);
    const choice = picker(`Step ${k + 1}`, labels, parameter.passed[k], (value) => {
      parameter.passed[k] = value;
      preview();
    });
    choice.classList.add("grow");
    return el("div.row", {}, `${k + 1}.`, choice);
  });
  const onclick = reshape(() => {
    previewed = i;
  });
  return el(
    "li.card",
    {},
    el(
      "div.row",
      {},
      name,
      el("button", { ariaPressed: i === previewed, onclick }, "Preview"),
      iconButton("✕", "Remove parameter", parameters.length === 1, () => parameters.splice(i, 1)),
    ),
    passes,
  );
}

function paint() {
  if (!state.task) return;
  const options = (operators) => operators.map(({ name }) => [name, name]);
  const usable = byUsefulness(state.operators.filter(({ name }) => name !== "credit"));
  const composed = usable.filter((each) => each.children.length);
  const editing = named(draft().name)?.name ?? "";
  fill(
    $("builder-load"),
    picker(
      "Operator to edit",
      [["", "New operator"], ...options(composed)],
      editing,
      reshape(load),
    ),
  );
  fill(
    $("builder-add"),
    picker("Add a step", [["", "Add a step…"], ...options(usable)], "", reshape(addChild)),
  );
  fill($("builder-children"), children.map(childRow));
  fill($("builder-parameters"), parameters.map(parameterRow));
  preview();
}

async function save() {
  const operator = draft();
  try {
    if (!operator.name) throw new Failure("give the operator a name");
    if (Object.keys(operator.parameters).length < parameters.length) {
      throw new Failure("two parameters have the same name");
    }
    await ask("Define", { operator });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return write($("builder-error"), `${sentence(error.message)}.`);
  }
  await refresh();
  notify("good", `Stored ${whereStored()}: “${operator.name}”. Its buttons are in the Coach tab.`);
}

export function startBuilder() {
  show(["operators", "tab"], paint);
  show(["selection"], () => {
    $("builder-hint").hidden = Boolean(state.selection);
  });
  $("builder-name").oninput = preview;
  $("builder-more").onclick = reshape(() => {
    parameters.push({ name: `option ${parameters.length + 1}`, passed: [...parameters[0].passed] });
    previewed = parameters.length - 1;
  });
  $("builder-save").onclick = save;
}
