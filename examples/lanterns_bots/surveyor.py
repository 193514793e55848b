"""Maps all that it has seen. It walks to the nearest nugget, or else to the nearest dark square."""

STEPS = {"NORTH": (0, -1), "EAST": (1, 0), "SOUTH": (0, 1), "WEST": (-1, 0)}
known = {}


def first_step(start, wanted):
    """Of a shortest way to such a square, or None."""
    found, firsts = [start], {start: None}
    for x, y in found:
        for name, (dx, dy) in STEPS.items():
            square = x + dx, y + dy
            if square not in firsts:
                firsts[square] = firsts[x, y] or name
                sign = known.get(square, "?")
                if sign == wanted:
                    return firsts[square]
                if sign not in "#?":
                    found.append(square)
    return None


width, height, light = map(int, input().split())
while True:
    x, y, gold, rounds_left = map(int, input().split())
    for dy in range(-light, light + 1):
        for dx, sign in enumerate(input(), -light):
            if sign != "?":
                known[x + dx, y + dy] = sign
    print(first_step((x, y), "$") or first_step((x, y), "?") or "WAIT")
