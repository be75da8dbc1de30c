// The socket to the relay, which passes messages to and from the robot unchanged.

import { set, state } from "./store.js";

const QUIET_AFTER = 400; // ms without telemetry
const RETRY_AFTER = 200; // ms

/** The robot understood and said no, or the request did not get through. */
export class Failure extends Error {}
class Lost extends Failure {}

const waiting = new Map();
let socket;
let count = 0;
let quietTimer;

export const linked = () => Boolean(state.link.session);

export function connect() {
  socket = new WebSocket(new URL("link", document.baseURI.replace("http", "ws")));
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    receive({ event: "link", state: "closed" });
    for (const number of waiting.keys()) receive({ event: "reply", number, lost: true });
    setTimeout(connect, 2000);
  };
}

function receive({ event, ...body }) {
  if (event === "telemetry") {
    const live = body.telemetry;
    clearTimeout(quietTimer);
    quietTimer = setTimeout(() => set({ quiet: true }), QUIET_AFTER);
    set({ live, quiet: false, driver: live.driver, mine: live.owner === state.link.session });
  } else if (event === "link") {
    set({ link: body, live: null, driver: "nobody", mine: false, delay: null });
  } else {
    waiting.get(body.number)?.(body);
    waiting.delete(body.number);
  }
}

/** Send without waiting for a reply. */
export function send(kind, fields, number = null) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify([number, kind, fields]));
}

/** Send once: for requests that must not arrive late, such as Arm. */
export async function request(kind, fields = {}) {
  const answer = await new Promise((resolve) => {
    if (!linked()) return resolve({ lost: true });
    waiting.set(++count, resolve);
    send(kind, fields, count);
  });
  if (answer.lost) throw new Lost("there is no link to the robot");
  if (answer.refused) throw new Failure(answer.refused);
  if (kind === "Describe") set({ delay: answer.seconds });
  return answer.reply;
}

/** Send until the robot answers: for requests that are harmless to repeat. */
export async function ask(kind, fields) {
  for (;;) {
    try {
      return await request(kind, fields);
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    }
  }
}

/** Wrap an async job so that calls made while it runs lead to just one more. */
export function oneAtATime(job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
    }
  };
}
