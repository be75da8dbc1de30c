// The bar that is always in view, and the banner for whatever keeps the robot from working.

import { confidence } from "./confidence.js";
import { $, write } from "./dom.js";
import { TOOLS, useTool } from "./map/tools.js";
import { percent, RATE } from "./numbers.js";
import { show, state } from "./store.js";
import { count, sentence, sourceLabel } from "./words.js";

const LINK_TROUBLE = {
  lost: ["No link", "A robot that you were driving stops by itself. Trying again."],
  key: ["Wrong key", "The robot has another key. Run “pacenote pair” on it, then on this laptop."],
  version: ["Versions differ", "Install the same Pacenote on the robot and on this laptop."],
  udp: ["UDP is blocked", "The robot answers over TCP only. Open its port to UDP in the firewall."],
  closed: ["The console has quit", "Start it again in the terminal and open the new address."],
};
const SLOW_LINK = 0.1; // seconds
const LOW_BATTERY = 0.2;
const NEARLY_FULL = 0.9;

function trouble() {
  const { link, live, unsent } = state;
  if (link.state in LINK_TROUBLE) {
    const [title, advice] = LINK_TROUBLE[link.state];
    const help = link.state === "lost" ? `${sentence(link.reason)}. ${advice}` : advice;
    return [title, unsent ? `${help} ${count(unsent, "lesson")} waiting to be sent.` : help];
  }
  if (live?.emergency) return ["Emergency stop", "Nothing moves until it is released."];
  if (live?.fault && state.robot && !state.robot.offline)
    return ["The robot cannot drive", `${sentence(live.fault)}.`];
  if (live?.storage) return ["Nothing is being saved", `${sentence(live.storage)}.`];
  if (live?.lacks.length || live?.distance_left === 0) {
    return ["It can be driven, but not taught", `${sentence(live.blocker)}.`];
  }
  return null;
}

/** The map tool that sets the mark which the task is waiting for. */
function remedy() {
  const { live, robot } = state;
  if (!live || !robot || live.emergency || live.fault) return null;
  const mark = live.distance_left === 0 ? robot.marks[0] : live.lacks[0];
  return TOOLS[mark]?.offered() ? mark : null;
}

function whoDrives() {
  const { link, live, mine, quiet } = state;
  if (link.state in LINK_TROUBLE) return ["alarm", "No link", "The robot’s state is unknown"];
  if (!live) return ["idle", "Connecting", ""];
  if (quiet) return ["alarm", "No signal", "The robot’s state is unknown"];
  const waiting = live.fault || live.lacks.length ? "Not ready yet" : "Ready to start";
  const fresh = live.driver === "nobody" ? waiting : "Space stops it";
  const why = live.cause === "not armed yet" ? fresh : `Last stop: ${live.cause}`;
  if (live.emergency) return ["alarm", "Emergency stop", why];
  if (live.driver === "nobody") return ["idle", live.moving ? "Stopping" : "Stopped", why];
  if (live.driver === "policy") {
    const source = state.runs.findLast(({ id }) => id === live.run)?.on_trial;
    if (source) return ["policy", "A source on trial is driving", sourceLabel(source)];
    return ["policy", "The robot is driving", why];
  }
  if (!mine) return ["other", "Another teacher is driving", why];
  return ["teacher", live.teaching ? "You are teaching" : "You are driving", why];
}

function gauge(id, text, warning, share) {
  write($(id).querySelector("b"), text);
  $(id).classList.toggle("warning", Boolean(warning));
  if (share !== undefined) $(id).querySelector("progress").value = share;
}

function paintGauges() {
  const { delay, quiet } = state;
  const live = quiet ? null : state.live;
  const { word, share, low } = live ? confidence(live) : { word: "–", share: 0 };
  gauge("confidence", word, low && live.points, share);
  const trip = live && delay !== null ? `${Math.max(1, Math.round(1000 * delay))} ms` : "–";
  gauge("delay", trip, delay > SLOW_LINK);
  const battery = live?.battery ?? null;
  gauge("battery", battery === null ? "–" : percent(battery), (battery ?? 1) < LOW_BATTERY);
  const late = live?.late > 0.5 / RATE;
  gauge("ticks", live ? (late ? `${Math.round(1000 * live.late)} ms late` : "On time") : "–", late);
  write($("ticks").firstElementChild, live?.missed ? `Ticks, ${live.missed} missed` : "Ticks");
  const full = live ? live.points / Math.max(1, live.capacity) : 0;
  const relearning = live?.relearning ?? null;
  if (relearning !== null) gauge("model", "Relearning", true, relearning);
  else gauge("model", live ? count(live.points, "point") : "–", full > NEARLY_FULL, full);
  write($("model").firstElementChild, live ? `Model, ${percent(full)} full` : "Model");
}

export function startStatus() {
  show(["link", "live", "quiet", "delay", "unsent"], () => {
    const [tone, who, why] = whoDrives();
    if ($("status").dataset.tone !== tone) $("status").dataset.tone = tone;
    write($("who"), who);
    write($("why"), why);
    $("status").title = why;
    paintGauges();
    const [title, help] = trouble() ?? ["", ""];
    $("banner").hidden = !title;
    write($("banner-title"), title);
    write($("banner-help"), help);
    $("release").hidden = !state.live?.emergency;
    $("remedy").hidden = !remedy();
    write($("remedy"), TOOLS[remedy()]?.label ?? "");
  });
  $("remedy").onclick = () => useTool(remedy());
  show(["robot"], () => {
    const { robot } = state;
    if (robot) write($("robot"), `${robot.simulated ? "Simulated " : ""}${robot.robot}`);
  });
}
