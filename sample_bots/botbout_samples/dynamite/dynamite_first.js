// Throws all its dynamite at once, then plays at random. A round is {myMove, opponentMove}.
const STICKS = 100; // this style of bot is not told the rules

class Bot {
  makeMove({ rounds }) {
    const thrown = rounds.filter((round) => round.myMove === "D").length;
    if (thrown < STICKS) {
      return "D";
    }
    return "RPS"[Math.floor(Math.random() * 3)];
  }
}

module.exports = new Bot();
