// Plays a match to a room. Until its end, nothing shows who wins, or how long it lasts.
"use strict";

{
  const { html, button, number, headline, summary, seatCard } = botbout;
  const SHORTEST_LOOK = 0.12; // in seconds. Quicker rounds are passed over, or they would flicker

  botbout.present = (match, ...moreControls) => {
    const result = html("div", { class: "result", role: "status" });
    const announce = () => result.replaceChildren(html("h1", {}, headline(match.seats)),
      summary({ ...match, seats: match.seats.map((seat) => ({ ...seat, link: null })) }));
    if (!match.play || !match.rounds) {
      announce();
      return html("div", { class: "show" }, html("div", { class: "ring" }), result, html("div", { class: "row" }, moreControls));
    }

    const play = botbout.readPlay(match);
    const seconds = botbout.paceOf(play);
    const last = play.scores.length - 1;
    const unlogged = match.seats.map((seat) => ({ ...seat, log: "" }));
    const cards = unlogged.map((_, index) => seatCard(play, unlogged, index, false));
    const board = match.play.pictures && botbout.board(match.seats, match.play.pictures);
    const position = html("output", { "aria-live": "off" });
    let [shown, timer] = [0, null];

    const show = (round) => {
      shown = round;
      position.textContent = round ? `${play.unit} ${number(round)}` : "The start";
      board?.show(play.picture(round));
      for (const card of cards) card.show(round);
      result.replaceChildren();
    };
    const pause = () => {
      clearTimeout(timer);
      timer = null;
      toggle.textContent = "Play";
    };
    const end = () => {
      pause();
      show(last);
      announce();
    };
    const goOn = () => {
      let [next, wait] = [shown + 1, seconds[shown]];
      while (wait < SHORTEST_LOOK && seconds[next] < SHORTEST_LOOK) wait += seconds[next++];
      toggle.textContent = "Pause";
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (next > last || !element.isConnected) return end();
        show(next);
        goOn();
      }, 1000 * wait);
    };
    const begin = () => {
      show(0);
      goOn();
    };

    const toggle = button("Pause", {}, () => (timer !== null ? pause : shown === last ? begin : goOn)());
    const element = html("div", { class: board ? "show with-board" : "show" },
      html("div", { class: "stage" }, cards.map((card) => card.element)),
      html("div", { class: "ring" }, board?.element),
      result,
      html("div", { class: "row" }, position, toggle,
        button("From the start", {}, begin), button("Skip to the end", {}, end), moreControls));
    begin();
    return element;
  };
}
