// Runs the editor's own scripts with no browser, for windows.py. It answers each JSON line with one.
// Timers fire only when they are told to, so a seed gives the same run each time.
"use strict";

const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const vm = require("node:vm");

const scripts = ["requests", "keeping"].map((name) => new vm.Script(readFileSync(`${process.argv[2]}/${name}.js`, "utf8")));
const [windows, computers] = [new Map(), new Map()];
let [siteUrl, skipped, inFlight] = ["", 0, 0];

class Storage {
  getItem(key) { return this[key] ?? null; }
  setItem(key, value) { this[key] = value; }
  removeItem(key) { delete this[key]; }
}

const settle = async () => {
  do await new Promise((resolve) => { setTimeout(resolve, 1); });
  while (inFlight);
};

// What becomes of a request is the next of the window's `mishaps`, or else nothing.
const fetchFor = (window, token) => async (path, { method, body, headers }) => {
  const mishap = window.mishaps.shift();
  const deliver = async () => {
    inFlight += 1;
    try {
      const answer = await fetch(siteUrl + path, { method, body, headers: { ...headers, Authorization: `Bearer ${token}` } });
      const text = await answer.text();
      return { status: answer.status, ok: answer.ok, text: () => text };
    } finally {
      inFlight -= 1;
    }
  };
  if (mishap === "overtaken") window.held.push(() => deliver().catch(() => {}));
  if (mishap === "cut" || mishap === "overtaken") throw new TypeError();
  const answer = await deliver();
  if (mishap === "answer lost") throw new TypeError();
  if (mishap === "slow") await new Promise((resolve) => { window.held.push(resolve); });
  if (window.isClosed) await new Promise(() => {});
  return answer;
};

const pressed = (window, work) => {
  const { screen } = window;
  window.keeper.save().then(work).then(
    (answer) => window.events.push({ kind: "answer", screen, answer }),
    (error) => window.events.push({ kind: "failure", screen, message: error.message }));
};

const actions = {
  async open(window, { computer, token, opened }) {
    if (!computers.has(computer)) computers.set(computer, new Storage());
    const context = vm.createContext({
      AbortSignal, Blob, FormData, URLSearchParams, crypto,
      Date: { now: () => Date.now() + skipped, parse: Date.parse },
      document: { getElementById: () => ({ dataset: { token: "" } }) },
      fetch: fetchFor(window, token),
      localStorage: computers.get(computer),
      setTimeout: (work) => window.timers.add(work) && work,
      clearTimeout: (work) => window.timers.delete(work),
    });
    for (const script of scripts) script.runInContext(context);
    window.editor = vm.runInContext("editor", context);
    window.keeper = window.editor.keeper(opened, {
      prefix: `draft ${opened.entrant} `,
      onStatus(status) {
        window.status = status;
        if (status === "saved" && window.screen !== undefined) window.events.push({ kind: "saved", screen: window.screen });
      },
      onRival: (rival) => window.events.push({ kind: "rival", rival }),
    });
    const { text, leftovers } = await window.keeper.open();
    window.screen = text;
    if (window.status === "saved") window.events.push({ kind: "saved", screen: text });
    window.events.push(...leftovers.map((leftover) => ({ kind: "leftover", leftover })));
  },
  type: (window, { text }) => window.keeper.change(window.screen = text),
  goBack(window, { text, newest }) {
    if (window.keeper.isSaved()) window.keeper.goBack(window.screen = text, newest).catch(() => {});
  },
  wait(window) {
    const due = [...window.held.splice(0), ...window.timers];
    window.timers.clear();
    for (const each of due) each();
  },
  focus: (window) => { window.keeper.lookForRivals(); },
  try: (window) => pressed(window, ({ id, revision }) => window.editor.post(`/api/drafts/${id}/tries`, { revision })),
  enter: (window) => pressed(window, (saved) => window.editor.enter(saved, () => {})),
  close(window) {
    window.isClosed = true;
    window.keeper.saveNow();
  },
  skip(_window, { seconds }) { skipped += seconds * 1000; },
};

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    const { name, action, url, mishaps, ...fields } = JSON.parse(line);
    if (action === "open") windows.set(name, { timers: new Set(), held: [], events: [] });
    const window = windows.get(name);
    [siteUrl, window.mishaps] = [url, mishaps];
    await actions[action](window, fields);
    await settle();
    const { screen, status, keeper, events } = window;
    console.log(JSON.stringify({ screen, status, ...keeper.place(), events: events.splice(0) }));
  }
})();
