// Builds the page from data. A string only ever becomes a text node or an attribute's value.
// These are classic scripts around one global, because a page on disk may not load modules.
"use strict";

const botbout = {};

{
  const fill = (node, attributes, children) => {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    for (const child of children.flat()) if (child || child === 0) node.append(child);
    return node;
  };
  const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

  botbout.html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
  botbout.svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  botbout.button = (label, attributes, onClick) => {
    const element = botbout.html("button", { type: "button", ...attributes }, label);
    element.addEventListener("click", onClick);
    return element;
  };

  botbout.number = (value) => numbers.format(value || 0).replace("-", "−");
  botbout.signed = (value) => (value > 0 ? "+" : "") + botbout.number(value);
  botbout.nameOf = (seat) => botbout.html("bdi", {}, seat.bot);
  botbout.cutNotice = ({ log_cut: bytes }) => bytes && botbout.html("p", { class: "notice warn" },
    `It printed too much, so only the start and the end are here. ${botbout.number(bytes)} bytes between them are left out.`);

  // A tight place cuts a name's end off. So drop the start that it shares with another's.
  const ALWAYS_SHOWN = 6;
  botbout.shortNameOf = (seat, seats) => {
    const own = [...seat.bot];
    const sharedWith = ({ bot }) => {
      const other = [...bot];
      const differs = own.findIndex((letter, at) => letter !== other[at]);
      return bot === seat.bot ? 0 : differs < 0 ? own.length - 1 : differs;
    };
    const shared = Math.max(...seats.map(sharedWith));
    if (shared < ALWAYS_SHOWN) return botbout.nameOf(seat);
    const word = own.slice(0, shared).findLastIndex((letter) => " _-@,".includes(letter)) + 1;
    const from = shared - word < ALWAYS_SHOWN - 2 ? word : shared - 2;
    return botbout.html("bdi", { title: seat.bot }, `…${own.slice(from).join("")}`);
  };

  // Each seat has a shape as well as a colour, in a square of 100.
  const MARKS = [
    "M50 8a42 42 0 1 0 .1 0", "M50 4L98 88H2", "M12 12H88V88H12", "M50 0L100 50L50 100L0 50",
    "M36 2H64V36H98V64H64V98H36V64H2V36H36", "M2 12H98L50 96",
    "M50 0L63 35L100 37L71 60L81 96L50 75L19 96L29 60L0 37L37 35", "M6 6H94L6 94H94",
  ];
  botbout.seatClass = (index) => `seat${index % MARKS.length}`;
  botbout.markShape = (index, attributes = {}) =>
    botbout.svg("path", { class: "shape", d: MARKS[index % MARKS.length], ...attributes });
  botbout.seatMark = (index) =>
    botbout.svg("svg", { class: "mark", viewBox: "0 0 100 100", "aria-hidden": true }, botbout.markShape(index));
}
