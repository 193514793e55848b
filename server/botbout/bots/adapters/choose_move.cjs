// Plays a bot that is one function: chooseMove(view, turn).
"use strict";

const { describe, entry, fail, run, stringify } = require("./session.cjs");

function prepare(loaded, start) {
  const chooseMove = loaded
    .flatMap((each) => [each?.chooseMove, each?.default, each])
    .find((each) => typeof each === "function");
  if (!chooseMove) fail(`${entry} has no function chooseMove. If it has an import, export that.`);
  return (turn) => chooseMove(turn.view, { ...start, ...turn });
}

// What JSON can't hold is spelled out, and is then an invalid move that shows what it was.
function spell(move) {
  try {
    return stringify(move) ?? stringify(describe(move));
  } catch {
    return stringify(describe(move));
  }
}

run({ names: ["chooseMove"], prepare, spell });
