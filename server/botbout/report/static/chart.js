// The score chart: a line for each seat, and a cursor at the round that is shown.
"use strict";

{
  const { svg, number, seatClass } = botbout;

  const ticks = (low, high, most) => {
    const least = Math.max(1, (high - low) / most);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= least);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  };

  const range = (scores) => {
    let [low, high] = [0, 1];
    for (const score of scores.flat()) [low, high] = [Math.min(low, score), Math.max(high, score)];
    return [low, high];
  };

  // `onPick` is given the round that the reader points at.
  botbout.scoreChart = (scores, onPick) => {
    const element = svg("svg", { class: "chart", role: "img", "aria-label": "Scores by round" });
    const last = scores.length - 1;
    const [low, high] = range(scores);
    const cursor = svg("line", { class: "cursor" });
    const dots = scores[0].map((_, seat) => svg("circle", { class: seatClass(seat), r: 6 }));
    let box = { left: 0, right: 1, top: 0, bottom: 1 };
    let shown = last;
    const x = (round) => box.left + ((box.right - box.left) * round) / last;
    const y = (score) => box.bottom - ((box.bottom - box.top) * (score - low)) / (high - low);

    const show = (round) => {
      shown = round;
      const place = { x1: x(round), x2: x(round), y1: box.top, y2: box.bottom };
      for (const [name, value] of Object.entries(place)) cursor.setAttribute(name, value);
      dots.forEach((dot, seat) => {
        dot.setAttribute("cx", x(round));
        dot.setAttribute("cy", y(scores[round][seat]));
      });
    };

    const trace = (seat) => {
      // Points closer than a few pixels would only blur the dashes.
      const stride = Math.ceil((3 * last) / Math.max(1, box.right - box.left));
      const points = [];
      for (let round = 0; round < last; round += stride) points.push(x(round), y(scores[round][seat]));
      points.push(x(last), y(scores[last][seat]));
      return svg("polyline", { class: `trace ${seatClass(seat)}`, points: points.join(" ") });
    };

    const draw = () => {
      const { width, height } = element.getBoundingClientRect();
      if (!width) return;
      const em = parseFloat(getComputedStyle(element).fontSize);
      const label = Math.max(number(low).length, number(high).length) * 0.5 * em + 10;
      box = { left: label, right: width - em, top: 0.6 * em, bottom: height - 1.6 * em };
      element.replaceChildren(
        ...ticks(low, high, 5).flatMap((score) => [
          svg("line", { class: "grid", x1: box.left, x2: box.right, y1: y(score), y2: y(score) }),
          svg("text", { x: box.left - 8, y: y(score) + 4, "text-anchor": "end" }, number(score)),
        ]),
        ...ticks(0, last, width / (6 * em)).map((round) =>
          svg("text", { x: x(round), y: height - 4, "text-anchor": "middle" }, number(round))),
        ...dots.map((_, seat) => trace(seat)),
        cursor,
        ...dots,
      );
      show(shown);
    };

    const pick = (event) => {
      const offset = event.clientX - element.getBoundingClientRect().left - box.left;
      if (event.buttons === 1) onPick(Math.round((last * offset) / (box.right - box.left)));
    };
    element.addEventListener("pointerdown", pick);
    element.addEventListener("pointermove", pick);
    new ResizeObserver(draw).observe(element);
    return { element, show };
  };
}
