// Builds the page from data. A string only ever becomes a text node or an attribute's value.
// These are classic scripts around one global, because a page on disk may not load modules.
"use strict";

const botbout = {};

{
  const fill = (node, attributes, children) => {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat().filter((child) => child || child === 0));
    return node;
  };
  const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

  botbout.html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
  botbout.svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  botbout.number = (value) => numbers.format(value || 0).replace("-", "−");
  botbout.signed = (value) => (value > 0 ? "+" : "") + botbout.number(value);
  botbout.nameOf = (seat) => botbout.html("bdi", {}, seat.bot);
  botbout.seatClass = (index) => `seat${index % 4}`;
}
