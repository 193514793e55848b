"""The tables of one repeat of a round robin, with every bot in each seat equally often."""

from collections.abc import Iterator
from itertools import combinations
from math import ceil, comb

from botbout.model.seeds import derive, derive_int
from botbout.pairing.schedule import Setup, Table

MOST_TABLES = 2000
FEWEST_TABLES_EACH = 12  # 2,000 tables would tell too little about each bot of a huge field
# Each outweighs any sum of the lesser costs, of which the least is for having met before.
_COST_OF_A_TABLE, _COST_IF_SEATED = 2**42, 2**62


def all_pairs(bots: int) -> Iterator[Table]:
    """The circle method: rounds in which nobody plays twice, so a part is a fair sample."""
    circle = bots if bots % 2 else bots - 1
    for resting in range(circle):
        if circle < bots:
            yield (resting, circle) if resting % 2 == 0 else (circle, resting)
        for step in range(1, circle // 2 + 1):
            yield (resting + step) % circle, (resting - step) % circle


def group_tables(setup: Setup) -> list[Table]:
    """The tables of a game that doesn't seat two."""
    if comb(setup.bots, setup.seats) <= MOST_TABLES:
        every_table = combinations(range(setup.bots), setup.seats)
        tables = sorted(every_table, key=lambda table: derive(setup.seed, "table", *table))
    else:
        tables = _balanced_tables(setup)
    return balance_seats(tables, setup.seats)


def _balanced_tables(setup: Setup) -> list[Table]:
    """Give each seat to one who has played least, and of those, has met this table least."""
    import numpy as np  # slow to import, and every command lists the formats

    bots = setup.bots
    count = max(MOST_TABLES, ceil(bots * FEWEST_TABLES_EACH / setup.seats))
    drawn = setup.draw("tables")
    played = np.zeros(bots, np.int64)
    met = np.zeros((bots, bots), np.int16)
    tables = []
    for number in range(count):
        table: list[int] = []
        cost = played * _COST_OF_A_TABLE
        for seat in range(setup.seats):
            (best,) = (cost == cost[cost.argmin()]).nonzero()
            bot = int(best[derive_int(setup.seed, "seat", number, seat) % len(best)])
            table.append(bot)
            cost += np.square(met[bot], dtype=np.int64)
            cost[bot] = _COST_IF_SEATED
        places = np.array(table)
        played[places] += 1
        met[places[:, None], places] += 1
        tables.append(tuple(drawn[place] for place in table))
    return tables


def balance_seats(tables: list[Table], seats: int) -> list[Table]:
    """Reorder each table so that a bot's counts in the seats differ by at most one.

    Cut each bot's tables into batches of `seats`, and give a batch each seat at most once.
    That is an edge colouring of a bipartite graph, which always exists (Kőnig's theorem).
    """
    Batch = tuple[int, int]  # a bot, and which of its batches
    seated: list[dict[int, Batch]] = [{} for _ in tables]
    table_of: dict[tuple[Batch, int], int] = {}  # where a batch has a seat
    appearances: dict[int, int] = {}

    def swap_along_chain(batch: Batch, wanted: int, spare: int) -> None:
        """Free the batch's seat `wanted`. Each swap may displace another batch, and so on."""
        chain = []
        link: Batch | None = batch
        while link is not None and (link, wanted) in table_of:
            chain.append(table_of[link, wanted])
            link = seated[chain[-1]].get(spare)
        swapped = {wanted: spare, spare: wanted}
        for number in chain:
            for seat, sitter in seated[number].items():
                del table_of[sitter, seat]
            seated[number] = {swapped.get(seat, seat): who for seat, who in seated[number].items()}
        for number in chain:
            table_of.update({(who, seat): number for seat, who in seated[number].items()})

    for number, table in enumerate(tables):
        for seat, bot in enumerate(table):
            count = appearances.get(bot, 0)
            appearances[bot] = count + 1
            batch = (bot, count // seats)
            if (batch, seat) in table_of:
                spare = next(other for other in range(seats) if (batch, other) not in table_of)
                swap_along_chain(batch, seat, spare)
            seated[number][seat] = batch
            table_of[batch, seat] = number
    return [tuple(table[seat][0] for seat in range(seats)) for table in seated]
