"""Marks from the places in a contest's final, as the site gives them to an organiser in a CSV."""

from bisect import bisect_left
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from botbout.errors import InputError
from botbout.grading.directory import bare_id, may_be_one_person
from botbout.grading.gradebook import Export
from botbout.model.grades import Person
from botbout.support.sheets import Table

_HEADINGS = {
    "id": ("studentid",),
    "not_played": ("notplayed",),
    **{
        each: (each,)
        for each in ("rank", "bot", "entrant", "disqualified", "result", "name", "email", "house")
    },
}
_ADVICE = "Give a class's download, or the organiser's Results as CSV of a contest."


class Finalist(NamedTuple):
    """Someone in the contest or the gradebook."""

    person: Person
    share: float | None = None  # of the full mark


def read_final(path: Path, export: Export, last_share: float) -> list[Finalist]:
    """First place gets the full mark, last place `last_share` of it, and the rest even steps."""
    table, rows = Table.with_columns(path, _HEADINGS, ("not_played",), _ADVICE)
    entries, ranks = [], {}
    for row, cells in rows:
        if cells["result"] not in ("final", "tournament"):
            raise InputError(
                f"{table.title} has the result {cells['result']!r}. Marks need a final that is "
                "finished and revealed. Download the file again then."
            )
        if _is_true(cells["house"]):
            continue
        if why := "disqualified" if _is_true(cells["disqualified"]) else cells["not_played"]:
            doubt = f"No place in the final ({why}), so no mark"
        elif cells["rank"].isdecimal() and cells["entrant"]:
            doubt, ranks[cells["entrant"]] = "", int(cells["rank"])
        else:
            raise table.wrong(row, "has no rank or no entrant. Download the file again")
        if cells["name"] or cells["id"] or cells["email"]:
            person = _person(row.line, cells, export)
            entries.append((person, person.doubt or doubt, cells))
    ordered, times = sorted(ranks.values()), Counter(person.id for person, *_ in entries)
    finalists = {each.id: Finalist(Person(each.id, each.name)) for each in export.directory.people}
    for person, doubt, cells in entries:
        if times[person.id] > 1:
            doubt = "In the contest more than once, so no mark"
        ahead = bisect_left(ordered, ranks.get(cells["entrant"], 0))
        share = 1 - (1 - last_share) * ahead / max(1, len(ordered) - 1)
        known = Person(person.id, person.name, cells["entrant"], cells["bot"].lstrip("'"), doubt)
        finalists[person.id] = Finalist(known, None if doubt else share)
    return sorted(finalists.values(), key=lambda e: (-(e.share or 0), e.person.name.casefold()))


def _person(line: int, cells: dict[str, str], export: Export) -> Person:
    """As the gradebook has them."""
    name, given = cells["name"].removeprefix("'"), bare_id(cells["id"] or cells["email"])
    found = export.directory.with_any_id(given, cells["email"])
    if len(found) == 1 and may_be_one_person(name, found[0].name):
        return Person(found[0].id, found[0].name or name)
    if given and not found:
        return Person(given, name)
    doubt = "The gradebook has this ID for someone else" if found else "No ID in the roster"
    return Person(f"line {line}", name, doubt=f"{doubt}, so no mark")


def _is_true(cell: str) -> bool:
    """A spreadsheet saves the two words in its own language."""
    if cell.casefold() not in ("true", "false"):
        raise InputError(f"{cell!r} is neither True nor False. Give the file as the site wrote it.")
    return cell.casefold() == "true"
