// Words for each kind of play. There are no rules here: every figure comes with the data.
//
// A play has `unit`, the word for a round; `scores`, by round from 0 and then by seat; `columns`
// and `cells(round)` for the table; and `seat(round, index)`, which fills a seat's card.
"use strict";

{
  const { html, number, signed, nameOf } = botbout;

  const totals = (start, gains) => {
    const scores = [start];
    for (const gain of gains) scores.push(scores.at(-1).map((score, seat) => score + gain[seat]));
    return scores;
  };
  const scoreLine = (scores) => scores.map(number).join(" : ");

  const duel = (play, seats) => {
    const known = new Map();
    const size = play.throws.length;
    let bonus = 0;
    const rounds = Array.from(play.letters, (letter) => {
      const sort = `${bonus}${letter}`;
      if (!known.has(sort)) known.set(sort, play.effects[known.size]);
      const [first, second, change] = known.get(sort);
      const pair = letter.charCodeAt(0) - "A".charCodeAt(0);
      const throws = [play.throws[Math.floor(pair / size)], play.throws[pair % size]];
      const round = { throws, gains: [first, second], bonus };
      bonus += change;
      return round;
    });
    const scores = totals([0, 0], rounds.map((round) => round.gains));
    const winner = (round) => round.gains.findIndex((gain) => gain > 0);
    return {
      unit: "Round",
      scores,
      columns: [...seats.map(nameOf), "Winner", "Score", ...(play.has_bonus ? ["Bonus"] : [])],
      cells(at) {
        const round = rounds[at - 1];
        const won = winner(round) < 0 ? "Draw" : nameOf(seats[winner(round)]);
        const cells = [...round.throws, won, scoreLine(scores[at])];
        return play.has_bonus ? [...cells, round.bonus ? signed(round.bonus) : ""] : cells;
      },
      seat(at, index) {
        const round = rounds[at - 1];
        const bonus = round.bonus ? ` (${number(round.bonus)} from draws)` : "";
        const result = winner(round) === index ? `Wins ${number(round.gains[index])}${bonus}` : "";
        return { move: round.throws[index], note: winner(round) < 0 ? "Draw" : result };
      },
    };
  };

  const cards = (play, seats) => {
    const scores = totals(seats.map(() => 0), play.penalties);
    const hand = (at, index) => [...(play.hands[at - 1]?.[index] ?? [])].reverse();
    const bet = (at, index) => {
      const [bet, tricks] = [play.bets[at - 1][index], play.tricks[at - 1][index]];
      return `${bet === null ? "No bet" : `Bet ${bet}`}, took ${tricks}`;
    };
    return {
      unit: "Deal",
      scores,
      columns: [...seats.map(nameOf), "Penalties"],
      cells: (at) => [
        ...seats.map((_, index) => html("span", {},
          `${bet(at, index)} (${signed(play.penalties[at - 1][index])})`,
          html("br"),
          html("span", { class: "muted" }, hand(at, index).join(" ")))),
        scoreLine(scores[at]),
      ],
      seat: (at, index) => ({
        move: bet(at, index),
        note: `Penalty ${signed(play.penalties[at - 1][index])}`,
        more: html("div", { class: "hand", role: "group", "aria-label": "Hand" },
          hand(at, index).map((card) => html("span", {}, card))),
      }),
    };
  };

  const turns = (play, seats) => {
    const scores = [play.start, ...play.scores];
    return {
      unit: "Round",
      scores,
      columns: [...seats.map(nameOf), "Score"],
      cells: (at) => [...play.played[at - 1].map((move) => move ?? ""), scoreLine(scores[at])],
      seat(at, index) {
        const move = play.played[at - 1][index];
        const view = play.views[at - 1]?.[index];
        return {
          move: move === null ? "" : `Plays ${move}`,
          note: move === null ? "Does not move" : view ? "Its view before the move" : "",
          more: play.views.length > 0 && html("pre", { tabindex: 0 }, view),
        };
      },
    };
  };

  botbout.readPlay = ({ play, seats }) => ({ duel, cards, turns })[play.kind](play, seats);
}
