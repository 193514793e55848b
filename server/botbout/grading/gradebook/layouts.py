"""Where each system's export has its people and its marks, and what its import takes."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from botbout.grading.downloads.systems import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from botbout.support.sheets import Row, Table, columns_headed


class MarkColumn(NamedTuple):
    """One assignment's column. Columns count from 1."""

    number: int
    title: str
    maximum: str  # as the file has it
    comments: int = 0
    takes_points: bool = True  # and not letters, percentages or the words of a scale


class Layout(NamedTuple):
    """One system's export. Its patterns are of a heading's letters, in lower case."""

    system: str
    needs: tuple[str, ...]  # the headings that tell it from any other
    ids: tuple[str, ...]  # the first that it has is a student's own
    names: tuple[str, ...]
    mark_columns: Callable[[Table], Iterator[MarkColumn]]
    delimiters: str  # that it imports
    order: str = ".*"  # of all the headings, joined by spaces, if its import goes by their places
    needs_utf8: bool = False
    heeds_maximum: bool = False  # it drops or cuts a mark that is higher

    def fits(self, header: Row) -> bool:
        return all(columns_headed(header, pattern) for pattern in self.needs)


def column_headed(table: Table, pattern: str) -> int:
    return next(iter(columns_headed(table.header, pattern)), 0)


def _moodle(table: Table) -> Iterator[MarkColumn]:
    maximum = table.rows[0].cell(column_headed(table, "maximumgrade"))
    comments, is_scale = column_headed(table, "feedbackcomments"), column_headed(table, "scale")
    for column in columns_headed(table.header, "grade"):
        yield MarkColumn(column, "Grade", maximum, comments, takes_points=not is_scale)


def points_possible(table: Table) -> Row | None:
    """The last of the rows that Canvas puts between its header and its students."""
    rows = (row for row in table.rows[:3] if columns_headed(row, "pointspossible"))
    return next(rows, None)


def _canvas(table: Table) -> Iterator[MarkColumn]:
    maxima = points_possible(table)
    for column, heading in enumerate(table.header.cells, 1):
        maximum = maxima.cell(column) if maxima else ""
        found = re.fullmatch(r"(.*?)\s*\(\d+\)", heading, re.DOTALL)
        is_total = re.search(r"(Current|Final|Override) (Score|Points|Grade)", heading)
        if found and not is_total and "read only" not in maximum.casefold():
            yield MarkColumn(column, found[1], maximum)


_BLACKBOARD = re.compile(
    r"(.*?)\s*\[Total Pts:\s*(up to )?([\d.,]*)\s*([^\]]*)\]\s*\|\s*\d+", re.IGNORECASE | re.DOTALL
)


def _blackboard(table: Table) -> Iterator[MarkColumn]:
    found = [_BLACKBOARD.fullmatch(heading) for heading in table.header.cells]
    for column, each in enumerate(found, 1):
        if each and not each[2]:  # "up to" marks a column that Blackboard works out
            # A column's comments come after it, and before the next column of marks.
            after = (e for e in columns_headed(table.header, "feedbacktolearner") if e > column)
            comments = next((e for e in after if not any(found[column:e])), 0)
            is_score = each[4].casefold() in ("score", "points", "")
            yield MarkColumn(column, each[1], each[3], comments, is_score)


def _brightspace(table: Table) -> Iterator[MarkColumn]:
    for column, heading in enumerate(table.header.cells, 1):
        if found := re.fullmatch(r"(?is)(.*?)\s+Points Grade\s*(?:<(.*)>)?", heading):
            maximum = re.search(r"(?i)MaxPoints:\s*([\d.,]+)", found[2] or "")
            is_numeric = (found[2] or "numeric").casefold().startswith("numeric")
            yield MarkColumn(column, found[1], maximum[1] if maximum else "", 0, is_numeric)


LAYOUTS = (
    Layout(
        MOODLE,
        needs=("identifier", "grade", "lastmodifiedgrade"),
        ids=("identifier", "idnumber", "username", "emailaddress"),
        names=("fullname",),
        mark_columns=_moodle,
        delimiters=",",
        needs_utf8=True,
        heeds_maximum=True,
    ),
    Layout(
        CANVAS,
        needs=("student|lastname", "id", "section"),
        ids=("id", "sisuserid", "sisloginid", "integrationid"),
        names=("student", "firstname", "lastname"),
        mark_columns=_canvas,
        delimiters=",;",
        needs_utf8=True,
        order="(student|lastname firstname) id .*",
    ),
    Layout(
        BRIGHTSPACE,
        needs=("orgdefinedid|username", "endoflineindicator"),
        ids=("orgdefinedid", "username", "email"),
        names=("firstname", "lastname"),
        mark_columns=_brightspace,
        order=".* endoflineindicator",
        delimiters=",\t",
        heeds_maximum=True,
    ),
    Layout(
        BLACKBOARD,
        needs=("username", ".*totalpts.*"),
        ids=("username", "studentid"),
        names=("firstname", "lastname"),
        mark_columns=_blackboard,
        delimiters=",\t",
    ),
)
