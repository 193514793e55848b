// Throws dynamite after a draw, when the pot is worth more. A round is {p1, p2}, and p1 is this bot.
const STICKS = 100; // this style of bot is not told the rules

class Bot {
  makeMove({ rounds }) {
    const last = rounds[rounds.length - 1];
    const afterDraw = last !== undefined && last.p1 === last.p2;
    if (afterDraw && rounds.filter((round) => round.p1 === "D").length < STICKS) {
      return "D";
    }
    return "RPS"[Math.floor(Math.random() * 3)];
  }
}

module.exports = new Bot();
