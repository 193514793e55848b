// Moves through a match: the board, the seats' cards, the chart, the controls and the table of rounds.
"use strict";

{
  const { html, button, number, nameOf, seatCard, seatClass } = botbout;
  const ROWS_AT_ONCE = 3000;
  const SPEEDS = [1, 4, 20, 100, 500]; // rounds a second

  const seatViews = (play, seats, open) => {
    const list = html("div");
    const element = html("details", { class: "views", ...(open && { open }) },
      html("summary", {}, "What the bots saw before their moves"), list);
    const show = (round) => list.replaceChildren(...seats.flatMap((seat, index) => {
      const { view } = play.seat(round, index);
      return view ? html("div", { class: seatClass(index) }, nameOf(seat), html("pre", { tabindex: 0 }, view)) : [];
    }));
    return { element, show };
  };

  const historyTable = (play, last, onPick) => {
    const body = html("tbody");
    const head = [play.unit, ...play.columns].map((label) => html("th", { scope: "col" }, label));
    const box = html("div",
      { class: "card scroll history", role: "region", "aria-label": "History", tabindex: 0 },
      html("table", {}, html("thead", {}, html("tr", {}, head)), body));
    const caption = html("p", { class: "caption" });
    let first = null;
    let current = null;

    const fill = () => {
      const count = Math.min(ROWS_AT_ONCE, last - first + 1);
      body.replaceChildren(...Array.from({ length: count }, (_, row) => html("tr", {},
        [number(first + row), ...play.cells(first + row)].map((cell) => html("td", {}, cell)))));
      if (last > ROWS_AT_ONCE) {
        caption.textContent = `These are ${number(first)} to ${number(first + count - 1)} of `
          + `${number(last)}. Move the slider for the others.`;
      }
    };
    const show = (round) => {
      const start = 1 + ROWS_AT_ONCE * Math.floor(Math.max(0, round - 1) / ROWS_AT_ONCE);
      if (start !== first) {
        first = start;
        fill();
      }
      current?.removeAttribute("aria-current");
      current = body.rows[round - first];
      if (!current) return;
      current.setAttribute("aria-current", "step");
      // Not scrollIntoView, which would drag the whole page down while the match plays.
      const top = current.offsetTop - box.scrollTop;
      if (top < current.offsetHeight || top + current.offsetHeight > box.clientHeight) {
        box.scrollTop = current.offsetTop - box.clientHeight / 2;
      }
    };
    body.addEventListener("click", (event) => {
      const row = event.target.closest("tr");
      if (row) onPick(first + row.sectionRowIndex);
    });
    const title = html("h2", {}, `Every ${play.unit.toLowerCase()}`);
    return { element: html("section", {}, title, box, caption), show };
  };

  // Gives a function that goes to a round.
  botbout.addPlayer = (parent, match, afterBoard) => {
    const play = botbout.readPlay(match);
    const last = play.scores.length - 1;
    const unit = play.unit.toLowerCase();
    let shown = last;
    let frame = null;

    const show = (round) => {
      shown = Math.max(0, Math.min(last, round));
      slider.value = shown;
      position.textContent = shown ? `${play.unit} ${number(shown)} of ${number(last)}` : "The start";
      board?.show(play.picture(shown));
      for (const part of [...cards, chart, views, history]) part?.show(shown);
    };
    const pause = () => {
      cancelAnimationFrame(frame);
      frame = null;
      toggle.textContent = "Play";
      position.setAttribute("aria-live", "polite");
    };
    const go = (round) => {
      pause();
      show(round);
    };
    const start = () => {
      if (shown === last) show(0);
      toggle.textContent = "Pause";
      position.setAttribute("aria-live", "off");
      let [exact, before] = [shown, null];
      frame = requestAnimationFrame(function advance(now) {
        exact += (Math.min(now - (before ?? now), 250) * speed.value) / 1000;
        before = now;
        if (Math.floor(exact) !== shown) show(Math.floor(exact));
        if (shown === last || !slider.isConnected) pause();
        else frame = requestAnimationFrame(advance);
      });
    };

    const board = match.play.pictures && botbout.board(match.seats, match.play.pictures);
    const chart = play.scoresMove ? botbout.scoreChart(play.scores, go) : null; // else its lines would be flat
    const cards = match.seats.map((_, index) => seatCard(play, match.seats, index, chart !== null));
    const views = play.hasViews ? seatViews(play, match.seats, !board) : null;
    const history = historyTable(play, last, go);
    const position = html("output");
    const slider = html("input", { type: "range", min: 0, max: last, "aria-label": play.unit });
    slider.addEventListener("input", () => go(Number(slider.value)));
    const toggle = button("Play", { class: "primary" }, () => (frame === null ? start() : pause()));
    const speed = html("select", { "aria-label": "Speed" },
      SPEEDS.map((rate) => html("option", { value: rate }, `${rate} a second`)));
    speed.value = SPEEDS.find((rate) => last / rate <= 40) ?? SPEEDS.at(-1);

    parent.append(
      html("div", { class: board ? "theatre drawn" : "theatre" },
        html("div", { class: "stage" }, cards.map((card) => card.element)),
        board?.element,
        html("div", { class: "card padded player" }, slider,
          html("div", { class: "row" },
            toggle,
            button("←", { "aria-label": `Previous ${unit}` }, () => go(shown - 1)),
            button("→", { "aria-label": `Next ${unit}` }, () => go(shown + 1)),
            speed,
            position))),
      ...afterBoard,
      html("div", { class: "columns" },
        history.element,
        chart && html("section", {}, html("h2", {}, play.scoreTitle), html("div", { class: "card padded" }, chart.element)),
        views?.element),
    );
    show(last);
    return go;
  };
}
