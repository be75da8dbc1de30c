// The teacher's name, which goes with every lesson that this page gives.

import { $, el, fill } from "../dom.js";
import { set, show, state } from "../store.js";

export function startName() {
  const input = $("teacher");
  const take = () => set({ teacher: input.value.trim() });
  input.value = sessionStorage.teacher ?? "";
  take();
  input.oninput = () => {
    sessionStorage.teacher = input.value;
    take();
  };
  input.onkeydown = ({ key }) => key === "Enter" && input.blur();
  // A run has one teacher, and while it lasts the keys must be free to take over.
  show(["mine"], () => {
    input.disabled = state.mine;
  });
  // Another spelling would be another source.
  show(["lessons"], () => {
    const names = new Set(state.lessons.map(({ teacher }) => teacher).filter(Boolean));
    fill(
      $("teachers"),
      [...names].map((value) => el("option", { value })),
    );
  });
}
