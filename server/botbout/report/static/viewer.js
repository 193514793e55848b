// One match's page: the result, the forfeits, the player, the time used and any logs.
"use strict";

{
  const { html, number, nameOf, headline, summary, forfeitNotice } = botbout;
  const root = document.getElementById("viewer");

  const seatTable = (seats) => html("div", { class: "card scroll fit" }, html("table", {},
    html("thead", {}, html("tr", {}, html("th", { scope: "col", class: "text" }, "Bot"),
      ["Rank", "Score", "Time used", "Slowest move"].map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, seats.map((seat) => html("tr", {},
      html("th", { scope: "row", class: "name" }, nameOf(seat)),
      [seat.rank, number(seat.score), `${number(seat.time_ms)} ms`, `${number(seat.slowest_move_ms)} ms`]
        .map((cell) => html("td", {}, cell)))))));

  const withRounds = (log) => (typeof log === "string" ? log : Object.entries(log).map(([round, text]) =>
    text.replace(/\n$/, "").replace(/^/gm, `${Number(round) || "start"} | `)).join("\n"));
  const log = (seat) => html("details", {},
    html("summary", {}, "The log of ", nameOf(seat)), botbout.cutNotice(seat),
    html("pre", { tabindex: 0 }, withRounds(seat.log)));

  // An address that ends in `watch` plays the match to a room, and keeps its result for the end.
  botbout.showMatch = (match) => {
    const plain = location.hash.replace(/\/?watch$/, "");
    if (plain !== location.hash) {
      return root.replaceChildren(botbout.present(match, html("a", { class: "button", href: plain }, "Close")));
    }
    const hasRounds = Boolean(match.play) && match.rounds > 0;
    const watch = hasRounds && html("a", { class: "watch", href: plain.length > 1 ? `${plain}/watch` : "#watch" },
      "Watch it from the start");
    const offenders = match.seats.filter((seat) => seat.forfeit);
    const notices = offenders.map(forfeitNotice);
    root.replaceChildren(html("div", { class: "row" }, html("h1", {}, headline(match.seats)), watch), summary(match));
    if (!match.play) {
      const cause = match.play_in
        ? `they are in the folder tournament-${match.play_in[0]}, which is missing. botbout report writes them again. `
        : "the game's code is missing, failed or ignores its seed, or the replay is damaged. botbout check-game tests a game. ";
      notices.push(html("p", { class: "notice warn" }, "The rounds can't be shown: ", cause, match.problem));
    }
    // A notice can be long, so it comes after the board, which keeps Play in view.
    if (hasRounds) botbout.addPlayer(root, match, notices);
    else root.append(...notices);
    root.append(
      html("h2", {}, "Result and time"),
      seatTable(match.seats),
      html("p", { class: "caption" },
        offenders.length > 0 && "These scores include what the game gives for a forfeit. ",
        match.seed && html("span", {}, "Seed ", html("code", {}, match.seed))),
      ...match.seats.filter((seat) => seat.log).map(log),
    );
  };

  if (root.dataset.match) {
    const open = () => botbout.showMatch(JSON.parse(root.dataset.match));
    addEventListener("hashchange", open);
    open();
  }
}
