// Plays a bot with makeMove(gamestate).
"use strict";

const { describe, entry, fail, run, stringify } = require("./session.cjs");

// An object with makeMove, from an instance, a class, a function, or a table of those.
function asBot(value, depth = 0) {
  if (typeof value?.makeMove === "function") return value;
  if (typeof value === "function") {
    if (value.name === "makeMove") return { makeMove: value };
    const isBotClass = value.prototype?.makeMove || /\bmakeMove\b/.test(String(value));
    return isBotClass ? asBot(value.prototype ? new value() : value(), 2) : undefined;
  }
  if (typeof value !== "object" || value === null || depth === 2) return undefined;
  for (const inner of [value.default, ...Object.values(value)]) {
    const bot = asBot(inner, depth + 1);
    if (bot) return bot;
  }
  return undefined;
}

function prepare(loaded) {
  let bot;
  for (const candidate of loaded) bot ??= asBot(candidate);
  if (!bot) {
    fail(`${entry} exports nothing with makeMove. End it with: module.exports = new Bot();`);
  }
  const rounds = [];
  return ({ view: { my_last: p1, opponent_last: p2 } }) => {
    if (p1) rounds.push({ p1, p2, myMove: p1, opponentMove: p2 });
    return bot.makeMove({ rounds });
  };
}

// Anything but text is spelled out, so that ["R"] does not pass for a move.
function spell(move) {
  const isText = typeof move === "string" || move instanceof String;
  return stringify(isText ? String(move).slice(0, 200) : move === null ? null : describe(move));
}

run({ names: ["bot", "Bot", "makeMove"], prepare, spell });
