// Is loaded before a bot, and reports on stderr where it commits its fault.
// `referee/retrace.py` says what it is asked for, and in what form it answers.
"use strict";

const fs = require("fs");
const { Session } = require("inspector");
const { Worker, workerData } = require("worker_threads");

const SAMPLE_MS = 10;
const LOCATIONS_AT_ONCE = 1000; // the most that V8 gives
const { writeSync } = fs;
const folder = process.cwd();
const pathOf = (name) => (name?.startsWith("file://") ? decodeURIComponent(name.slice(7)) : name ?? "");
const isOwn = (file) => file.startsWith(`${folder}/`) && !file.includes("/node_modules/");
const isAdapter = (file) => file.startsWith(`${__dirname}/`) && !file.startsWith(`${folder}/`);

function report(heading, frames) {
  const lines = frames.map(({ file, line, name = "" }) => `  File "${file}", line ${line} in ${name}\n`);
  writeSync(2, `${heading} (most recent call first):\n${lines.join("")}`);
}

// A sample may interrupt a regular expression, and then no other may run here.
function stack() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 50 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites
    .map((site) => ({ site, file: pathOf(site.getFileName()), line: site.getLineNumber(), name: site.getFunctionName() ?? "" }))
    .filter(({ file }) => file !== __filename);
}

// V8 stops at a function's head also when that only goes on after an `await`, from any line.
function isAtItsHead({ site, file, line }) {
  if (!isOwn(file) || line !== site.getEnclosingLineNumber?.()) return false;
  const text = fs.readFileSync(file, "utf8").split("\n")[line - 1] ?? "";
  const before = text.slice(site.getEnclosingColumnNumber() - 1, site.getColumnNumber() - 1);
  return !before.includes("{") && !before.includes("=>");
}

// Only another thread can interrupt a loop.
function startSampling() {
  globalThis[Symbol.for("botbout")] = () => report("Stack", stack().filter((frame) => !isAtItsHead(frame)));
  const started = new Int32Array(new SharedArrayBuffer(4));
  new Worker(__filename, { workerData: { started }, execArgv: [] }).unref();
  Atomics.wait(started, 0, 0);
}

function sample() {
  const session = new Session();
  session.connectToMainThread();
  let isWaiting = false;
  setInterval(() => {
    if (isWaiting) return report("Stack", []); // so that an old answer does not pass for a new one
    isWaiting = true;
    session.post("Runtime.evaluate", { expression: 'this[Symbol.for("botbout")]()' }, () => (isWaiting = false));
  }, SAMPLE_MS);
  Atomics.store(workerData.started, 0, 1);
  Atomics.notify(workerData.started, 0);
}

// A debugger in this very thread, whose answers come at once.
function debug(onPause) {
  const [session, files] = [new Session(), new Map()];
  const ask = (method, parameters) => {
    let answer;
    session.post(`Debugger.${method}`, parameters, (_, result) => (answer = result));
    return answer;
  };
  const frameOf = (frame) => ({
    ...frame, file: files.get(frame.location.scriptId) ?? "", line: frame.location.lineNumber + 1,
  });
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, pathOf(params.url)));
  session.on("Debugger.paused", ({ params }) => onPause(params.callFrames.map(frameOf), params));
  ask("enable");
  return { ask, files };
}

// A thrown value that is no Error knows nothing of its line.
function watchEnding() {
  let thrown = [];
  debug((frames, { data }) => {
    if (data?.subtype !== "error" && isOwn(frames[0].file)) thrown = frames;
    else if (!isAdapter(frames[0].file)) thrown = [];
  }).ask("setPauseOnExceptions", { state: "all" });
  process.on("uncaughtExceptionMonitor", () => report("Stack", thrown));
  const { exit } = process;
  process.exit = (status) => {
    const frames = stack();
    report("Stack", status && isAdapter(frames[0].file) ? thrown : frames);
    exit(status);
  };
}

function* breakableIn(scriptId, ask) {
  for (let start = { scriptId, lineNumber: 0, columnNumber: 0 }; ; ) {
    const some = ask("getPossibleBreakpoints", { start })?.locations ?? [];
    yield* some;
    if (some.length < LOCATIONS_AT_ONCE) return;
    const { lineNumber, columnNumber } = some[some.length - 1];
    start = { scriptId, lineNumber, columnNumber: columnNumber + 1 };
  }
}

// Gives an object that goes on to say how the function that chooses the move last returned.
function watchReturns() {
  const [last, texts] = [{}, new Map()];
  const textAt = ({ scriptId, lineNumber, columnNumber }) => texts.get(scriptId)[lineNumber].substr(columnNumber, 7);
  // In `return view.a`, V8 can stop only at the `a`.
  const isInAReturn = (at) => /^return(?![\w$])/.test(textAt(at))
    || /\breturn\b[^;{}"'`]*$/.test(texts.get(at.scriptId)[at.lineNumber].slice(0, at.columnNumber).slice(-200));
  const { ask, files } = debug((frames, { hitBreakpoints }) => {
    const chooses = (frame, depth) =>
      isOwn(frame.file) && (/\b(chooseMove|makeMove)$/.test(frame.functionName) || isAdapter(frames[depth + 1]?.file ?? ""));
    const [{ file, line, location, functionLocation, returnValue }] = frames;
    if (!chooses(frames[0], 0)) {
      for (const breakpointId of hitBreakpoints) ask("removeBreakpoint", { breakpointId }); // a pause is slow
    } else if (hitBreakpoints.length === 0 || frames.some((frame, depth) => depth > 0 && chooses(frame, depth))) {
      // A `debugger` statement, or it has called itself.
    } else if (!returnValue) {
      Object.assign(last, { heading: "Return", file, line, value: undefined });
    } else {
      const fellOff = textAt(location).startsWith("}") && returnValue.type === "undefined";
      if (fellOff) Object.assign(last, { heading: "Function", file, line: functionLocation.lineNumber + 1 });
      else if (!last.heading && !textAt(location).startsWith("}")) Object.assign(last, { heading: "Return", file, line });
      last.value = returnValue;
    }
  });
  for (const [scriptId] of [...files].filter(([, file]) => isOwn(file))) {
    texts.set(scriptId, ask("getScriptSource", { scriptId }).scriptSource.split(/\r\n|[\n\r\u2028\u2029]/));
    for (const { type, ...location } of breakableIn(scriptId, ask)) {
      if (type === "return" || isInAReturn(location)) ask("setBreakpoint", { location });
    }
  }
  return last;
}

// The debugger does not show what is in an object or a promise, so then any move may be it.
function mayHaveGiven({ type, value } = { type: "object" }, reply) {
  if (reply === String(value)) return true;
  try {
    const fields = JSON.parse(reply);
    return type === "undefined" ? fields.move === undefined : "move" in fields && (type === "object" || fields.move === value);
  } catch {
    return false;
  }
}

// Tells `onLine` of each line on stdout, before it is written. The bot's own log is dropped.
function watchOutput(onLine) {
  let unfinished = "";
  const note = (data) => {
    const lines = (unfinished + (typeof data === "string" ? data : Buffer.from(data))).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.trim()) onLine(line.trim());
  };
  const { write } = process.stdout;
  process.stdout.write = function (data, ...rest) {
    note(data);
    return write.call(this, data, ...rest);
  };
  process.stderr.write = () => true;
  fs.writeSync = (descriptor, data, ...rest) => {
    if (descriptor === 1) note(data);
    return descriptor === 2 ? Buffer.byteLength(data) : writeSync(descriptor, data, ...rest);
  };
}

function main() {
  const [wanted, number] = process.env.BOTBOUT_RETRACE.split(" ");
  delete process.env.BOTBOUT_RETRACE; // the bot's own threads and children load this file too
  writeSync(2, `Folder ${folder}\n`);
  let [left, returned] = [Number(number), {}];
  const watchIfDue = () => {
    if (left === 1 && wanted === "reply") returned = watchReturns();
    if (left === 1 && wanted === "ending") watchEnding();
  };
  watchOutput((reply) => {
    left -= 1;
    watchIfDue();
    if (left !== 0 || wanted !== "reply") return;
    const writers = stack().filter(({ file }) => isOwn(file)); // none, if an adapter writes for it
    const isReturned = returned.heading && (writers.length === 0 || mayHaveGiven(returned.value, reply));
    report(isReturned ? returned.heading : "Write", isReturned ? [returned] : writers);
  });
  if (wanted === "whereabouts") startSampling();
  watchIfDue();
}

if (require.main === module) sample();
else if (process.env.BOTBOUT_RETRACE) main();
