// Walks straight on, and turns right at a wall. It takes only the gold that it stumbles on.

const WAYS = [["NORTH", 0, -1], ["EAST", 1, 0], ["SOUTH", 0, 1], ["WEST", -1, 0]];
const light = Number(readline().split(" ")[2]);
let heading = 0;

while (true) {
  readline();
  const rows = Array.from({ length: 2 * light + 1 }, () => readline());
  const isBlocked = ([, dx, dy]) => rows[light + dy][light + dx] === "#";
  for (let turns = 0; turns < 4 && isBlocked(WAYS[heading]); turns++) heading = (heading + 1) % 4;
  console.log(WAYS[heading][0]);
}
