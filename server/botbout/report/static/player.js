// Moves through a match: the seats' cards, the chart, the controls and the table of rounds.
"use strict";

{
  const { html, svg, number, nameOf, seatClass } = botbout;
  const ROWS_AT_ONCE = 3000;
  const SPEEDS = [1, 4, 20, 100, 500]; // rounds a second

  const button = (label, attributes, onClick) => {
    const element = html("button", { type: "button", ...attributes }, label);
    element.addEventListener("click", onClick);
    return element;
  };

  const seatCard = (play, seat, index) => {
    const line = svg("svg", { class: "key-line", "aria-hidden": true },
      svg("line", { class: "trace", x2: "100%", y1: "50%", y2: "50%" }));
    const now = html("div");
    const element = html("div", { class: `card seat ${seatClass(index)}` },
      html("div", { class: "name" }, line, nameOf(seat)), now);
    const show = (round) => {
      const { move, note, more } = play.seat(round, index);
      const out = seat.forfeit && seat.forfeit.round <= round;
      now.replaceChildren(
        html("div", { class: "score" }, number(play.scores[round][index])),
        html("div", { class: "move" }, move),
        html("div", { class: "note" }, out && "Has forfeited. ", note),
        more || "",
      );
    };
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
      const start = round - ((round - 1) % ROWS_AT_ONCE);
      if (start !== first) {
        first = start;
        fill();
      }
      current?.removeAttribute("aria-current");
      current = body.rows[round - first];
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

  botbout.addPlayer = (parent, match) => {
    const play = botbout.readPlay(match);
    const last = play.scores.length - 1;
    const unit = play.unit.toLowerCase();
    let shown = last;
    let frame = null;

    const show = (round) => {
      shown = Math.max(1, Math.min(last, round));
      slider.value = shown;
      position.textContent = `${play.unit} ${number(shown)} of ${number(last)}`;
      for (const part of [...cards, chart, history]) part.show(shown);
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
      if (shown === last) show(1);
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

    const cards = match.seats.map((seat, index) => seatCard(play, seat, index));
    const chart = botbout.scoreChart(play.scores, go);
    const history = historyTable(play, last, go);
    const position = html("output");
    const slider = html("input", { type: "range", min: 1, max: last, "aria-label": play.unit });
    slider.addEventListener("input", () => go(Number(slider.value)));
    const toggle = button("Play", { class: "primary" }, () => (frame === null ? start() : pause()));
    const speed = html("select", { "aria-label": "Speed" },
      SPEEDS.map((rate) => html("option", { value: rate }, `${rate} a second`)));
    speed.value = SPEEDS.find((rate) => last / rate <= 40) ?? SPEEDS.at(-1);

    parent.append(
      html("div", { class: "stage" }, cards.map((card) => card.element)),
      html("div", { class: "card padded player" }, chart.element, slider,
        html("div", { class: "row" },
          toggle,
          button("←", { "aria-label": `Previous ${unit}` }, () => go(shown - 1)),
          button("→", { "aria-label": `Next ${unit}` }, () => go(shown + 1)),
          speed,
          position)),
      history.element,
    );
    show(last);
  };
}
