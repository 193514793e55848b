"""Standings and matches as CSV and JSON, written as they are read, never held whole."""

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import TextIO

import msgspec

from botbout.model.timing import Timing
from botbout.support.text import json_text, spreadsheet_cell
from botbout.tournament.results import Results

_NAMES_REMEMBERED = 4096


def standings_csv(results: Results, file: TextIO) -> None:
    rows = msgspec.to_builtins(results.standings)
    write_csv(file, rows[0], (row.values() for row in rows))


def matches_csv(results: Results, file: TextIO) -> None:
    seats = range(1, results.plan.terms.seats + 1)
    header = ["id", "seed", "rounds", "sandbox"]
    header += [f"{name}_{seat}" for seat in seats for name in ("bot", "score", "rank", "fault")]

    def rows() -> Iterator[list[object]]:
        for match in results.stored_matches():
            row: list[object] = [match.number, match.seed, match.rounds, match.sandbox]
            for seat in match.seats:
                row += [seat.bot, seat.score, seat.rank, seat.fault.kind if seat.fault else ""]
            yield row

    write_csv(file, header, rows())


def _rejected_csv(results: Results, file: TextIO) -> None:
    """Only a message's first line: the rest may quote the bot's source."""
    rows = ((each.bot, each.message.partition("\n")[0]) for each in results.plan.rejected)
    write_csv(file, ("bot", "problem"), rows)


CSV_FILES = {
    "standings.csv": standings_csv,
    "matches.csv": matches_csv,
    "rejected.csv": _rejected_csv,
}


def tournament_json(results: Results, file: TextIO, timing: Timing | None = None) -> None:
    head = msgspec.to_builtins(results.summary(whole=False))
    del head["head_to_head"], head["matches"]
    if timing:
        head["timing"] = timing
    file.write(json_text(head).removesuffix("}"))
    _write_list(file, "head_to_head", results.head_to_head())
    _write_list(file, "matches", map(results.summarise, results.stored_matches()))
    file.write("}\n")


def _write_list(file: TextIO, key: str, items: Iterable[object]) -> None:
    file.write(f',"{key}":[')
    for position, item in enumerate(items):
        file.write(("," if position else "") + json_text(item))
    file.write("]")


def write_csv(file: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    as_text = lru_cache(_NAMES_REMEMBERED)(spreadsheet_cell)
    csv.writer(file).writerows(
        [as_text(cell) if cell and isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )
