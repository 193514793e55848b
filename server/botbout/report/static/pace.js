// How long each round of a match stays before a room. It goes by the scores, and knows no game.
"use strict";

{
  // In seconds: for the whole match, and at most for a round.
  const WITH_SCORES = { whole: 40, round: 2 };
  const ON_A_BOARD = { whole: 90, round: 1 }; // where each move has to be taken in
  const OPENING = 2.5;
  const LARGE_POT = { times: 3, most: 6, taken: 1.8, rising: 0.7, roundsBefore: 3 };
  const FINISH = { last: 1.5, each: 0.75, rounds: 12 };

  const largePots = (stakes) => {
    const won = [...stakes.keys()].filter((round) => stakes[round]).sort((a, b) => stakes[b] - stakes[a]);
    const usual = stakes[won[Math.floor(won.length / 2)]];
    return won.slice(0, LARGE_POT.most).filter((round) => stakes[round] >= LARGE_POT.times * usual);
  };

  // Gives the seconds by round, from 0 for the start.
  botbout.paceOf = ({ scores, scoresMove }) => {
    const last = scores.length - 1;
    const pace = scoresMove ? WITH_SCORES : ON_A_BOARD;
    const seconds = scores.map(() => Math.min(pace.round, pace.whole / last));
    const linger = (round, least) => { seconds[round] = Math.max(seconds[round], least); };
    const stakes = scores.map((now, round) =>
      Math.max(...now.map((score, seat) => Math.abs(score - (scores[round - 1] ?? now)[seat]))));

    for (const round of largePots(stakes)) {
      linger(round, LARGE_POT.taken);
      const first = Math.max(1, round - LARGE_POT.roundsBefore);
      for (let before = round - 1; before >= first && !stakes[before]; before--) linger(before, LARGE_POT.rising);
    }
    for (let left = 0; left <= Math.min(FINISH.rounds, last); left++) {
      linger(last - left, FINISH.last * FINISH.each ** left);
    }
    linger(0, OPENING);
    return seconds;
  };
}
