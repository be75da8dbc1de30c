import { startAdvice } from "./coach/advice.js";
import { startBuilder } from "./coach/builder.js";
import { startExplain } from "./coach/explain.js";
import { startOperators } from "./coach/operators.js";
import { startReplay } from "./coach/replay.js";
import { startSelection } from "./coach/selection.js";
import { startSuggestions } from "./coach/suggestions.js";
import { startTags } from "./coach/tags.js";
import { startConfidence } from "./confidence.js";
import { $ } from "./dom.js";
import { startDrivePanel } from "./drive/panel.js";
import { halt, startPilot } from "./drive/pilot.js";
import { startGuide } from "./guide.js";
import { startHistory } from "./history/history.js";
import { startProgress } from "./history/progress.js";
import { connect, Failure } from "./link.js";
import { startMap } from "./map/map.js";
import { notify } from "./notices.js";
import { startPlots } from "./plots/plots.js";
import { startReview } from "./review.js";
import { startShortcuts } from "./shortcuts.js";
import { startLearner } from "./skill/learner.js";
import { startName } from "./skill/name.js";
import { startPrimitives } from "./skill/primitives.js";
import { startRating } from "./skill/rating.js";
import { startSources } from "./skill/sources.js";
import { startStatus } from "./status.js";
import { set, show, state } from "./store.js";
import { startSync } from "./sync.js";
import { sentence } from "./words.js";

function startTabs() {
  const tabs = document.querySelectorAll("[role=tab]");
  for (const tab of tabs) tab.onclick = () => set({ tab: tab.value });
  show(["tab"], () => {
    for (const tab of tabs) {
      tab.ariaSelected = tab.value === state.tab;
      $(`${tab.value}-panel`).hidden = tab.value !== state.tab;
    }
  });
}

/** A refusal is news for the teacher. Anything else means the page cannot be trusted to drive. */
function report(error) {
  if (error instanceof Failure) return notify("bad", `${sentence(error.message)}.`);
  halt();
  notify("bad", `The console hit a fault; reload it. (${error?.message})`);
}

addEventListener("error", (event) => event.error && report(event.error));
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Failure) event.preventDefault();
  report(event.reason);
});

connect();
startSync();
startPilot();
startShortcuts();
startConfidence();
startStatus();
startGuide();
startTabs();
startMap();
startPlots();
startDrivePanel();
startSelection();
startTags();
startReplay();
startSuggestions();
startAdvice();
startOperators();
startExplain();
startBuilder();
startHistory();
startProgress();
startName();
startLearner();
startRating();
startSources();
startPrimitives();
startReview();
