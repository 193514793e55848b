// A match's result in words.
"use strict";

{
  const { html, number, nameOf } = botbout;
  const joined = (parts, word) => parts.flatMap((part, index) => (index ? [word, part] : [part]));

  botbout.headline = (seats) => {
    const winners = seats.filter((seat) => seat.rank === 1);
    if (winners.length === seats.length) return ["A draw"];
    const verb = winners.length === 1 ? " wins" : " share first place";
    return [...joined(winners.map(nameOf), " and "), verb];
  };

  botbout.summary = (match) => {
    const named = (seat) => (seat.link ? html("a", { href: seat.link }, nameOf(seat)) : nameOf(seat));
    const scores = match.seats.map((seat) => html("span", {}, named(seat), ` ${number(seat.score)}`));
    return html("p", { class: "lead" }, joined(scores, ", "),
      `, after ${number(match.rounds)} round${match.rounds === 1 ? "" : "s"}.`,
      match.lower_wins && " The lowest score wins.",
      match.seats.map((seat) => seat.forfeit && html("span", {}, " ", nameOf(seat), ` forfeits ${seat.forfeit.when}.`)));
  };

  botbout.forfeitNotice = (seat) => {
    const { title, when, meaning, kind, evidence } = seat.forfeit;
    return html("div", { class: "notice bad" },
      html("p", {}, html("strong", {}, `${title}: `, nameOf(seat), ` forfeits ${when}.`),
        ` ${meaning} `, html("code", {}, kind)),
      evidence.length > 0 && html("dl", { class: "evidence" }, evidence.flatMap(([label, text]) =>
        [html("dt", {}, label), html("dd", {}, html("pre", {}, text))])));
  };
}
