"""A tournament's results in the terminal."""

from collections import Counter
from collections.abc import Sequence
from textwrap import fill

from rich.cells import cell_len

from botbout.cli.output.match import show_fault
from botbout.cli.terminal import say
from botbout.model.summaries import Standing
from botbout.model.timing import Timing
from botbout.pairing import Tie
from botbout.store import StoredMatch
from botbout.support.text import one_line
from botbout.tournament.results import Results

_MOST_BOTS_HEAD_TO_HEAD = 12
_MOST_FORFEITS = 10
_WIDTH = 100


def show_results(results: Results, timing: Timing) -> None:
    """The table comes last, so that it is what stays on the screen."""
    _show_forfeits(results)
    if results.format.is_bracket:
        for stage in results.rounds:
            say(f"{stage.name}:")
            for tie in stage.ties:
                say(f"  {_describe_tie(tie, results.names)}")
        say()
    elif 2 < len(results.order) <= _MOST_BOTS_HEAD_TO_HEAD:
        _show_head_to_head(results)
    legend, rows = results.legend, [_cells(standing) for standing in results.standings]
    if any(legend.byes):
        rows = [row | {"Byes": str(byes)} for row, byes in zip(rows, legend.byes, strict=True)]
    for row, charged in zip(rows, timing.bots, strict=True):
        row["ms/match"] = f"{charged.time_ms / max(1, charged.matches):,.0f}"
        row["ms/start"] = f"{charged.startup_ms / max(1, charged.matches):,.0f}"
    if results.plan.terms.seats > 2 or results.standings[0].buchholz is not None:
        say(fill(" ".join([legend.order, *legend.meanings]).strip(), _WIDTH) + "\n")
    show_table([list(rows[0]), *(list(row.values()) for row in rows)])
    say(one_line(results.verdict))
    if rejected := [rejection.bot for rejection in results.plan.rejected]:
        say(one_line(f"Rejected, and so not in the table: {', '.join(rejected)}."))


def _cells(row: Standing) -> dict[str, str]:
    cells = {"#": str(row.rank), "Bot": row.bot}
    if row.mean_result is not None:
        cells["Mean"] = f"{row.mean_result:.3f}"
    if row.mean_score is not None and row.mean_score_high is not None:
        cells["Mean score"] = f"{row.mean_score:+.3f} ±{row.mean_score_high - row.mean_score:.3f}"
    if row.points is not None:
        cells["Points"] = f"{round(row.points, 2):g}"
    if row.buchholz is not None:
        cells["Buchholz"] = f"{round(row.buchholz, 2):g}"
    if row.seed is not None:
        cells["Seed"] = str(row.seed)
    if row.reached is not None:
        cells["Reached"] = row.reached
    return cells | {
        "Played": str(row.played),
        "W": str(row.wins),
        "D": str(row.draws),
        "L": str(row.losses),
        "Forf": str(row.forfeits),
        "Diff": f"{row.score_difference:+.1f}".removesuffix(".0"),
        "Rating": f"{row.rating:.0f} ±{(row.rating_high - row.rating_low) / 2:.0f}",
        "First": f"{row.chance_first:.0%}",
        "Ranks": f"{row.best_rank}-{row.worst_rank}",
    }


def _show_head_to_head(results: Results) -> None:
    places = [str(place) for place in range(1, len(results.order) + 1)]
    rows = [["", "Won-drawn-lost against", *places]]
    grid = results.tally.head_to_head(results.order)
    for place, bot, records in zip(places, results.order, grid, strict=True):
        cells = ["-".join(map(str, record)) if record else "." for record in records]
        rows.append([place, results.names[bot], *cells])
    show_table(rows, gap=" ")


def show_table(rows: Sequence[Sequence[str]], gap: str = "  ") -> None:
    """The second column holds names. Nothing is cut short, however narrow the terminal."""
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        spaces = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [space + cell for space, cell in zip(spaces, row, strict=True)]
        cells[1] = row[1] + spaces[1]
        say(gap.join(cells))
    say()


def _describe_tie(tie: Tie, names: list[str]) -> str:
    if len(tie.bots) == 1:
        return one_line(f"{names[tie.bots[0]]} has a bye")
    if len(tie.bots) > 2:
        return one_line(_describe_table(tie, names))
    first, second = (names[bot] for bot in tie.bots)
    text = f"{first} {tie.points[0]:g} - {tie.points[1]:g} {second}"
    if tie.winner is not None and tie.decided_by != "points":
        text += f" ({names[tie.winner]} wins on {tie.decided_by})"
    return one_line(text)


def _describe_table(tie: Tie, names: list[str]) -> str:
    sides = [
        f"{names[bot]} {round(points, 2):g}"
        for bot, points in zip(tie.bots, tie.points, strict=True)
    ]
    if not (places := len(tie.advancing)):
        return ", ".join(sides)
    text = f"{', '.join(sides[:places])}; behind: {', '.join(sides[places:])}"
    if tie.cut_by != "points":
        text += f" ({names[tie.advancing[-1]]} is ahead on {tie.cut_by})"
    return text


def _show_forfeits(results: Results) -> None:
    """Each bot's first forfeit of each kind."""
    if not any(results.tally.forfeits):
        return
    counts: Counter[tuple[int, str]] = Counter()
    firsts: dict[tuple[int, str], StoredMatch] = {}
    for match in results.stored_matches():
        for bot, seat in zip(match.table, match.seats, strict=True):
            if seat.fault:
                counts[bot, seat.fault.kind] += 1
                firsts.setdefault((bot, seat.fault.kind), match)
    for (bot, kind), match in list(firsts.items())[:_MOST_FORFEITS]:
        offender = results.summarise(match).seats[match.table.index(bot)]
        assert offender.fault
        show_fault(offender.bot, offender.fault)
        again = counts[bot, kind] - 1
        say(
            f"  That was match {match.number}" + (f"; {again} more ended so.\n" if again else ".\n")
        )
    if len(firsts) > _MOST_FORFEITS:
        say("There are more forfeits. matches.csv lists them, and botbout replay explains each.\n")
