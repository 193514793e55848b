// What the editor shows of a try and of a check.
"use strict";

{
  const { html, button, number, summary, cutNotice, forfeitNotice } = botbout;

  const lineButton = (line, goTo) => line && button(`Go to line ${line}`, {}, () => goTo(line));

  const verdict = (match, own) => {
    if (own.length === match.seats.length) return "Your bot played itself";
    const { rank } = match.seats[own[0]];
    const level = match.seats.filter((seat) => seat.rank === rank).length;
    if (level === match.seats.length) return "A draw";
    if (rank === 1) return level === 1 ? "You win" : "You share first place";
    return match.seats.length === 2 ? "You lose" : `You take place ${rank} of ${match.seats.length}`;
  };

  const mistake = (tried, seat, goTo) => {
    const { hint } = tried.match.seats.find((each) => each.fault && each.entrant === tried.entrant).fault;
    return html("div", { class: "notice bad" },
      html("p", {}, html("strong", {}, tried.line && `Line ${tried.line}: `, tried.problem)),
      html("p", {}, hint),
      lineButton(tried.line, goTo),
      html("details", {}, html("summary", {}, "More about it"), forfeitNotice(seat)));
  };

  const prints = (seat, goToRound) => {
    const { log } = seat;
    const parts = typeof log === "string" ? (log ? [["", log]] : []) : Object.entries(log);
    const body = html("tbody", {}, parts.map(([round, text]) => html("tr", { "data-round": round },
      html("th", { scope: "row" }, round === "0" ? "Start" : round && number(round)),
      html("td", {}, text.replace(/\n$/, "")))));
    body.addEventListener("click", ({ target }) => {
      const round = target.closest("tr")?.dataset.round;
      if (round) goToRound(Number(round));
    });
    return html("section", { class: "prints" }, html("h3", {}, "What it printed, by round"), cutNotice(seat),
      parts.length ? html("div", { class: "card scroll", role: "region", "aria-label": "Prints", tabindex: 0 }, html("table", {}, body))
        : html("p", { class: "muted" }, "It printed nothing."));
  };

  // Each fills the panel, and gives the news in a few words.
  editor.showRejection = (panel, tried, goTo) => {
    const title = tried.line ? `Your bot has a mistake in line ${tried.line}` : "Your bot could not be started";
    panel.replaceChildren(html("h2", {}, title),
      html("div", { class: "notice bad" }, html("pre", { tabindex: 0 }, tried.problem), lineButton(tried.line, goTo)));
    return title;
  };

  editor.showMatch = (panel, tried, match, goTo) => {
    const own = [...match.seats.keys()].filter((seat) => tried.match.seats[seat].entrant === tried.entrant);
    const seat = match.seats[own.find((each) => match.seats[each].forfeit) ?? own[0]];
    const title = seat.forfeit ? `Your bot forfeits ${seat.forfeit.when}` : verdict(match, own);
    const unlogged = { ...match, seats: match.seats.map((each) => ({ ...each, log: "", link: null })) };
    let goToRound = () => {};
    const printed = prints(seat, (round) => goToRound(round));
    panel.replaceChildren(html("h2", {}, title), seat.forfeit ? mistake(tried, seat, goTo) : summary(unlogged));
    if (match.play && match.rounds > 0) goToRound = botbout.addPlayer(panel, unlogged, [printed]);
    else panel.append(printed);
    return title;
  };

  editor.showCheck = (panel, version, check, goTo) => {
    const title = {
      queued: `Version ${version} is being checked…`,
      passed: `Version ${version} is in the contest`,
      failed: `Version ${version} did not pass its check`,
    }[check.dataset.state];
    const next = {
      passed: "It plays on the ladder from now on. You can enter a better one while entries are open.",
      failed: "Nothing has changed on the ladder. Mend it, and enter it again.",
    }[check.dataset.state];
    panel.replaceChildren(html("h2", {}, title),
      html("p", {}, next, " ", lineButton(Number(check.dataset.line) || null, goTo)), check.querySelector(".card"));
    return title;
  };
}
