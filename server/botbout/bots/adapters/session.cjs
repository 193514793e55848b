// The wire protocol, spoken for a bot that knows nothing of it: `node ADAPTER commonjs|module ENTRY`.
"use strict";

const { readFileSync, readSync, writeSync } = require("fs");
const Module = require("module");
const path = require("path");

const [kind, entry] = process.argv.splice(2);
const file = path.resolve(entry);
// Our own copies: a bot may replace anything global.
const { parse, stringify } = JSON;
const chunk = Buffer.allocUnsafe(65536);
let unread = "";

// The next message, or null at the end. Reading in a plain loop beats a stream's events.
function receive() {
  let end;
  while ((end = unread.indexOf("\n")) < 0) {
    let size;
    try {
      size = readSync(0, chunk, 0, chunk.length, null);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      continue;
    }
    if (size === 0) return null;
    unread += chunk.latin1Slice(0, size); // a read may end within a character
  }
  const line = unread.slice(0, end);
  unread = unread.slice(end + 1);
  return parse(/[^\0-\x7f]/.test(line) ? Buffer.from(line, "latin1").toString() : line);
}

// What the bot prints goes to its log, and the questions are not its to read.
function hideThePipes() {
  let stdin;
  const nothing = () => (stdin ??= require("stream").Readable.from([]));
  Object.defineProperty(process, "stdin", { configurable: true, get: nothing });
  Object.defineProperty(process, "stdout", { configurable: true, get: () => process.stderr });
}

// Math.random can't be seeded, so it becomes the small fast generator sfc32.
function seedRandom(entropy) {
  let [a, b, c, d] = entropy.match(/.{8}/g).map((word) => parseInt(word, 16) | 0);
  const next = () => {
    const result = (a + b + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  for (let i = 0; i < 12; i++) next();
  Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

// What the file exports, and then what it calls by these names, in case it exports nothing.
async function load(names) {
  if (kind === "module") {
    globalThis.require = Module.createRequire(file); // bundlers allow it beside `export`
    globalThis.__dirname = path.dirname(file);
    const standIn = (globalThis.module = { exports: {} });
    return [await import(require("url").pathToFileURL(file).href), standIn.exports];
  }
  const loaded = new Module(file, module);
  loaded.filename = file;
  loaded.paths = Module._nodeModulePaths(path.dirname(file));
  require.cache[file] = loaded;
  const locals = names.map((name) => `typeof ${name} !== "undefined" && ${name}`);
  const source = readFileSync(file, "utf8").trimEnd();
  try {
    const found = loaded._compile(`${source}\n;return [${locals}, exports];`, file);
    loaded.loaded = true;
    return [loaded.exports].concat(found);
  } catch (error) {
    // Without our line, which a missing bracket would be blamed on.
    if (error instanceof SyntaxError) require("vm").compileFunction(source, [], { filename: file });
    throw error;
  }
}

function describe(value) {
  return require("util").inspect(value).slice(0, 200);
}

// `prepare(loaded, start)` gives the function from a turn to its move. `spell` makes JSON of that.
async function play({ names, prepare, spell }) {
  hideThePipes();
  const start = receive();
  seedRandom(start.entropy);
  const answer = prepare(await load(names), start);
  writeSync(1, '{"ready":true}\n');
  for (let turn; (turn = receive()) && turn.type !== "end"; ) {
    let move = answer(turn);
    if (typeof move?.then === "function") move = await move;
    writeSync(1, `{"move":${spell(move ?? null)}}\n`);
  }
}

function isOurFrame(line) {
  const places = [" node:", "(node:", `${__filename}:`, `${require.main.filename}:`];
  return line.startsWith("    at ") && places.some((place) => line.includes(place));
}

function fail(reason) {
  writeSync(2, `\n${reason}\n`); // the bot may have left a line unfinished
  process.exit(1);
}

function run(adapter) {
  play(adapter).then(
    () => process.exit(0),
    (error) => {
      const lines = String(error?.stack ?? `Uncaught ${describe(error)}`).split("\n");
      const report = lines.filter((line) => !isOurFrame(line));
      // A module did not compile, and only Node's own report has its line.
      if (report.length === 1 && report[0].startsWith("SyntaxError")) throw error;
      fail([...report, "botbout: nothing caught this error."].join("\n")); // the referee looks for it
    },
  );
}

module.exports = { describe, entry, fail, run, stringify };
