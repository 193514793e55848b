// Lanterns: two prospectors search a dark mine for gold. rules.md has the rules.
"use strict";

const fs = require("fs");

const STEPS = { NORTH: [0, -1], SOUTH: [0, 1], WEST: [-1, 0], EAST: [1, 0], WAIT: [0, 0] };
const MOVES = Object.keys(STEPS);
const upTo = (count) => [...Array(count).keys()];

// Its rows. A map has a wall all around, and 0 and 1 where the seats start.
function readMap(name) {
  const path = [`maps/${name}.txt`, `private/${name}.txt`].find((each) => fs.existsSync(each));
  if (!path) throw new Error(`there is no map called ${name}`);
  return fs.readFileSync(path, "utf8").trim().split(/\s+/);
}

// A hash, since a bot that has seen some nuggets could work a simple generator backwards.
function lot(seed, square) {
  return require("crypto").createHash("sha256").update(`${seed} ${square}`).digest("hex");
}

// A square is a number: y * width + x.
class Mine {
  constructor(rules, seed) {
    if (rules.light < 1 || rules.light > 20) throw new Error("light must be from 1 to 20");
    if (rules.rounds < 1 || rules.rounds > 1000) throw new Error("rounds must be from 1 to 1000");
    if (rules.gold < 1) throw new Error("gold must be 1 or more");
    const rows = readMap(rules.map);
    [this.width, this.height, this.ground] = [rows[0].length, rows.length, rows.join("")];
    const floor = upTo(this.ground.length).filter((square) => this.ground[square] === ".");
    const lots = new Map(floor.map((square) => [square, lot(seed, square)]));
    floor.sort((one, other) => (lots.get(one) < lots.get(other) ? -1 : 1));
    this.gold = new Set(floor.slice(0, rules.gold));
    this.places = [this.ground.indexOf("0"), this.ground.indexOf("1")];
    this.rules = rules;
    this.played = 0;
    this.scores = [0, 0];
    this.toMove = [0, 1];
  }

  beside(square, move) {
    const [dx, dy] = STEPS[move];
    return square + dy * this.width + dx;
  }

  litBy(seat) {
    const lit = new Set([this.places[seat]]);
    for (let step = 0; step < this.rules.light; step++) {
      const floor = [...lit].filter((square) => this.ground[square] !== "#");
      for (const square of floor) MOVES.forEach((move) => lit.add(this.beside(square, move)));
    }
    return lit;
  }

  view(seat) {
    const { width, height, places } = this;
    const { light, rounds } = this.rules;
    const [x, y, lit] = [places[seat] % width, Math.floor(places[seat] / width), this.litBy(seat)];
    const sign = (column, row) => {
      const square = row * width + column;
      if (column < 0 || column >= width || !lit.has(square)) return "?";
      if (square === places[seat]) return "@";
      if (square === places[1 - seat]) return "R";
      if (this.gold.has(square)) return "$";
      return this.ground[square] === "#" ? "#" : ".";
    };
    const offsets = upTo(2 * light + 1).map((i) => i - light);
    return [
      ...(this.played === 0 ? [`${width} ${height} ${light}`] : []),
      `${x} ${y} ${this.scores[seat]} ${rounds - this.played}`,
      ...offsets.map((dy) => offsets.map((dx) => sign(x + dx, y + dy)).join("")),
    ].join("\n");
  }

  check(move) {
    return MOVES.includes(move) ? null : `"${move.slice(0, 40)}" is none of ${MOVES.join(", ")}`;
  }

  apply(moves) {
    moves.forEach((move, seat) => {
      const square = this.beside(this.places[seat], move);
      if (this.ground[square] !== "#") this.places[seat] = square;
      if (this.gold.has(this.places[seat])) this.scores[seat]++;
    });
    this.places.forEach((square) => this.gold.delete(square));
    if (++this.played === this.rules.rounds || this.gold.size === 0) this.toMove = [];
  }

  forfeit(seats) {
    seats.forEach((seat) => (this.scores[seat] = 0));
    this.toMove = [];
  }

  // A spectator sees the whole mine, with a dot in a seat's colour where its lantern shines.
  picture() {
    const lit = [this.litBy(0), this.litBy(1)];
    const cell = (square) => {
      const seat = this.places.indexOf(square);
      const lighter = lit.findIndex((each) => each.has(square));
      if (this.ground[square] === "#") return { wall: true };
      if (seat >= 0) return { seat, disc: true, highlight: this.places[0] === this.places[1] };
      if (this.gold.has(square)) return { glyph: "$", highlight: lighter >= 0 };
      return lighter >= 0 ? { glyph: "·", seat: lighter } : null;
    };
    const rows = upTo(this.height).map((y) => upTo(this.width).map((x) => cell(y * this.width + x)));
    const most = this.rules.gold;
    const meters = this.scores.map((value, seat) => ({ type: "meter", label: "Gold", value, most, seat }));
    return { type: "picture", parts: [{ type: "grid", rows }, ...meters] };
  }
}

let mine;

function answer(message) {
  if (message.type === "check") return { violation: mine.check(message.move) };
  if (message.type === "start") mine = new Mine(message.rules, message.seed);
  if (message.type === "apply") mine.apply(message.moves);
  if (message.type === "forfeit") mine.forfeit(message.seats);
  return {
    to_move: mine.toMove,
    views: mine.toMove.map((seat) => mine.view(seat)),
    legal: mine.toMove.map(() => MOVES),
    scores: mine.scores,
    picture: mine.picture(),
  };
}

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)))));
