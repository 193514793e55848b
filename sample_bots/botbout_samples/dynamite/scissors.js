// Always plays scissors, speaking the wire protocol itself.
const readline = require("readline");

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "start") {
    console.log(JSON.stringify({ ready: true }));
  } else if (message.type === "turn") {
    console.log(JSON.stringify({ move: "S" }));
  }
});
