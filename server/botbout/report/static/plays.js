// Unpacks a match's rounds. There are no rules here: every word and figure comes with the data.
//
// A play has `unit`, the word for a round; `scores`, by round from 0 and then by seat; `columns`
// and `cells(round)` for the table; `seat(round, index)`, which fills a seat's card; and `picture(round)`.
"use strict";

{
  const { html, number, shortNameOf } = botbout;
  const FIRST_LETTER = "0".codePointAt(0);

  // The fields of DetailedSeat and ShownRound, in their order.
  const readSeat = ([move, gain, note, headline, cell, cards, view]) =>
    ({ gain, note, headline: headline ?? move ?? "", cell: cell ?? move ?? "", cards, view });
  const readRound = ([seats, winner = null, aside = "", leaves = 0, frame = null]) =>
    ({ seats: seats.map(readSeat), winner, aside, leaves, frame });

  const expand = ([packed, letters]) => {
    const kinds = packed.map(readRound);
    return letters ? Array.from(letters, (each) => kinds[each.codePointAt(0) - FIRST_LETTER]) : kinds;
  };

  // Each round says which track has the next. The last track has those of all larger numbers too.
  const inOrder = (tracks) => {
    const queues = new Map(Object.entries(tracks).map(([left, track]) =>
      [Number(left), expand(track).values()]));
    const [rounds, last] = [[], Math.max(...queues.keys())];
    for (let round; (round = queues.get(Math.min(last, rounds.at(-1)?.leaves ?? 0))?.next().value); ) rounds.push(round);
    return rounds;
  };

  const seatCell = ({ cell, cards }) => (cards
    ? html("span", {}, cell, html("br"), html("span", { class: "muted" }, cards.join(" ")))
    : cell);

  botbout.readPlay = ({ play, seats }) => {
    const { headings } = play;
    const nameOf = (seat) => shortNameOf(seat, seats);
    const rounds = inOrder(play.tracks);
    const hasViews = rounds.some((round) => round.seats.some((seat) => seat.view));
    const scores = [play.start];
    for (const round of rounds) {
      scores.push(scores.at(-1).map((score, index) => score + round.seats[index].gain));
    }
    const row = (bySeat, winner, score, aside) =>
      [...bySeat, ...(headings.has_winner ? [winner] : []), score, ...(headings.aside ? [aside] : [])];

    return {
      unit: headings.round,
      scoreTitle: headings.score,
      scores,
      // In chess they stand still until the end.
      scoresMove: scores.slice(1, -1).some((each) => each.some((score, seat) => score !== scores[0][seat])),
      hasViews,
      picture: botbout.readFilm([play.pictures?.first, ...rounds.map((round) => round.frame)]),
      columns: row(seats.map(nameOf), "Winner", headings.score, headings.aside),
      cells(at) {
        const round = rounds[at - 1];
        const winner = round.winner === null ? "Draw" : nameOf(seats[round.winner]);
        return row(round.seats.map(seatCell), winner, scores[at].map(number).join(" : "), round.aside);
      },
      seat: (at, index) => rounds[at - 1]?.seats[index] ?? {},
    };
  };
}
