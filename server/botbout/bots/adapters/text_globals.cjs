// What CodinGame gives a JavaScript bot that speaks plain text: readline, print and printErr.
"use strict";

const { readSync } = require("fs");

const chunk = Buffer.allocUnsafe(65536);
let unread = "";

// The next line, without its ending. At the end of the input, the bot ends.
globalThis.readline = () => {
  let end;
  while ((end = unread.indexOf("\n")) < 0) {
    const size = readSync(0, chunk);
    if (size === 0) process.exit(0);
    unread += chunk.latin1Slice(0, size); // a read may end within a character
  }
  const line = unread.slice(0, end);
  unread = unread.slice(end + 1);
  return Buffer.from(line, "latin1").toString();
};

globalThis.print = (...values) => console.log(...values);
globalThis.printErr = (...values) => console.error(...values);
