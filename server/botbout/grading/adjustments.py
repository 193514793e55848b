"""The teacher's file of adjustments, which has the last word on a mark."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from botbout.grading.directory import Directory, Listed, id_key
from botbout.grading.groups import ID_HEADINGS, NAME_HEADINGS, check_name
from botbout.model.grades import Adjustment, Person
from botbout.support.sheets import Row, Table, columns_headed, number_in
from botbout.support.text import listed_few

_HEADINGS = {
    "id": ID_HEADINGS,
    "name": NAME_HEADINGS,
    "mark": ("(mark|grade)s?",),
    "factor": ("factors?",),
    "reason": ("reasons?", "(comment|note)s?"),
}
_ADVICE = 'A file of adjustments has the headings "id", "mark", "factor" and "reason".'
_HIGHEST_FACTOR = 2


def adjusted(
    people: Sequence[Person], path: Path, points: float | None, gradebook: Directory
) -> list[Person]:
    """A row names someone by any id of theirs, or a group. Their own row beats their group's."""
    table, rows = Table.with_columns(path, _HEADINGS, ("mark", "factor"), _ADVICE)
    others = {each.id: each.other_ids for each in gradebook.people}
    everyone = Directory(Listed(each.id, each.name, others.get(each.id, ())) for each in people)
    groups = {id_key(each.group) for each in people if each.group}
    found: dict[tuple[str, str], tuple[Adjustment, int]] = {}
    for row, cells in rows:
        table.check_id(row, name := cells["id"])
        meant = [("id", each.id) for each in everyone.with_any_id(name)]
        meant += [("group", id_key(name))] * (id_key(name) in groups)
        if not meant:
            advice = "Use a student_id or a group of grades.csv, with any leading zeros"
            raise table.wrong(row, f"has the id {name!r}, which nobody in this class has. {advice}")
        if len(meant) > 1:
            which = listed_few([f"the {kind} {key!r}" for kind, key in meant])
            raise table.wrong(row, f"has {name!r}, which may mean {which}. Use another id")
        for each in gradebook.with_any_id(name):
            check_name(table, row, cells, each)
        if meant[0] in found:
            raise table.wrong(row, f"adjusts {name!r}, as line {found[meant[0]][1]} does. Keep one")
        found[meant[0]] = _adjustment(table, row, cells, points), row.line

    def theirs(person: Person) -> Adjustment | None:
        entry = found.get(("id", person.id)) or found.get(("group", id_key(person.group)))
        return entry[0] if entry else None

    return [replace(each, adjustment=theirs(each)) for each in people]


def _adjustment(table: Table, row: Row, cells: dict[str, str], points: float | None) -> Adjustment:
    mark, factor, reason = cells["mark"], cells["factor"], " ".join(cells["reason"].split())
    if bool(mark) == bool(factor):
        raise table.wrong(
            row, "needs a mark or a factor, and not both. A factor of 1 changes nothing"
        )
    _check_commas(table, row, cells, "mark" if mark else "factor")
    if mark:
        if (value := number_in(mark, points or 1)) is None or value > (points or 1):
            scale = f"{points:g}" if points else "1, since there is no --points or --gradebook"
            raise table.wrong(row, f"has the mark {mark!r}. Write a number from 0 to {scale}")
        return Adjustment(reason, mark=value)
    if (value := number_in(factor.removesuffix("%"), 100 * _HIGHEST_FACTOR)) and factor.endswith(
        "%"
    ):
        value /= 100
    if value is None or value > _HIGHEST_FACTOR:
        advice = f"Write a number from 0 to {_HIGHEST_FACTOR}, such as 0.9 or 90%"
        raise table.wrong(row, f"has the factor {factor!r}. {advice}")
    return Adjustment(reason, factor=value)


def _check_commas(table: Table, row: Row, cells: dict[str, str], meaning: str) -> None:
    """Between commas, 0,9 without quotes is a 0 and a 9, and pushes the later cells along."""
    if table.delimiter != "," or not (whole := cells[meaning]).isdecimal():
        return
    [column] = columns_headed(table.header, _HEADINGS[meaning][0])
    is_before_id = row.cell(column + 1) == cells["id"]
    if re.fullmatch(r"\d+%?", row.cell(column + 1 + is_before_id)):
        decimals = row.cell(column + 1)
        advice = f"Write {whole}.{decimals} if it is, and else {whole}.0"
        raise table.wrong(row, f"has {whole},{decimals}, which may be one number. {advice}")
