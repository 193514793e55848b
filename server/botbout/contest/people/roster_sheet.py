"""Reads a roster's file as rows, says how it reads them, and says what is not clear about that."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from botbout.contest.options import MOST_ENTRANTS
from botbout.contest.people import roster_layout
from botbout.contest.people.roster_layout import Layout
from botbout.contest.refusals import Conflict
from botbout.errors import InputError
from botbout.support import sheet_encodings
from botbout.support.sheets import DELIMITERS, MOST_ROWS_ABOVE, Row, split_rows, without_trimmings
from botbout.support.text import decode, listed_few, shorten

_TITLE = "the roster"
_MOST_ROWS = MOST_ENTRANTS + 100  # with room for titles and headers
NOBODY = 'The roster lists nobody. Give it a header row with a "name" column, and a row for each.'

_COLUMN = "Its column, counted from 1. With 0 there is none."


class Choices(BaseModel):
    """What the organiser says about a roster. The rest follows from its header."""

    model_config = ConfigDict(extra="forbid")

    first_line: int | None = Field(default=None, ge=1, description="The line of the first person.")
    name: int | None = Field(default=None, ge=0, description=_COLUMN)
    surname: int | None = Field(default=None, ge=0, description=_COLUMN)
    email: int | None = Field(default=None, ge=0, description=_COLUMN)
    student_id: int | None = Field(default=None, ge=0, description=_COLUMN)
    team: int | None = Field(default=None, ge=0, description=_COLUMN)
    encoding: str | None = Field(default=None, description="Such as windows-1250.")


class Sheet(NamedTuple):
    """A roster's rows, and how they are read."""

    rows: list[Row]
    header: Row | None
    layout: Layout
    encoding: str | None  # None for Unicode
    doubts: dict[str, str]  # what is not clear, by the choice that settles it, if one does

    @property
    def body(self) -> list[Row]:
        """The rows that are people. A printed list has its header on every page."""
        heading = self.header and self.header.cells
        first_line = self.layout.first_line
        return [row for row in self.rows if row.line >= first_line and row.cells != heading]

    @property
    def unread_columns(self) -> list[int]:
        filled = roster_layout.filled_columns(self.body)
        return [column for column in filled if column not in self.layout[1:]]

    def title(self, column: int) -> str:
        """As in "Surname (column 2)"."""
        example = self.header or (self.body or self.rows)[0]
        return f"{shorten(example.cell(column), 30)} (column {column})".lstrip()


def read_sheet(data: bytes, choices: Choices) -> Sheet:
    encoding, doubts = None, {}
    if not sheet_encodings.is_unicode(data):
        encoding = choices.encoding or sheet_encodings.USUAL_ENCODING
        doubts["encoding"] = sheet_encodings.unclear_letters(data, "The roster")
        data = sheet_encodings.in_utf8(data, encoding)
    rows = _all_rows(data)
    header = roster_layout.find_header(rows[:MOST_ROWS_ABOVE])
    if header and header.line >= (choices.first_line or header.line + 1):
        header = None  # the organiser says that it is a person
    if header:
        layout = roster_layout.layout_under(header, rows)
    else:
        below = [row for row in rows if row.line >= (choices.first_line or 1)]
        layout = roster_layout.layout_without_header(below or rows)
    layout = layout._replace(**choices.model_dump(exclude_none=True, exclude={"encoding"}))
    sheet = Sheet(rows, header, layout, encoding, {})
    doubts |= _doubts(sheet)
    unsettled = {key: text for key, text in doubts.items() if getattr(choices, key, None) is None}
    return sheet._replace(doubts={key: text for key, text in unsettled.items() if text})


def _doubts(sheet: Sheet) -> Iterator[tuple[str, str]]:
    first, body, unread = sheet.rows[0], sheet.body, sheet.unread_columns
    above = sheet.rows[: sheet.rows.index(sheet.header)] if sheet.header else []
    unclear = [row for row in above if roster_layout.has_email(row)]
    if not (sheet.header or roster_layout.has_email(first)):
        unclear = [first]
    if unclear:
        first = unclear[0]
        text = shorten(", ".join(filter(None, first.cells)), 60)
        yield "first_line", f"It is not clear whether line {first.line}, {text!r}, is a person."
    # Beside a first name, "Name" may be the surname or the whole name.
    headings = roster_layout.meanings(sheet.header) if sheet.header else {}
    is_half_read = headings.get("first") in unread and headings.get("name") == sheet.layout.name
    is_one_part = sheet.layout.name in (headings.get("first"), headings.get("last"))
    if is_one_part and not sheet.layout.surname:
        is_half_read |= any(row.cell(column).isalpha() for row in body for column in unread)
    if not sheet.layout.name or is_half_read:
        titles = listed_few(list(map(sheet.title, roster_layout.filled_columns(sheet.rows))))
        advice = "If surnames have a column of their own, give that as the surname too."
        yield "name", f"It is not clear which column holds the names. There are {titles}. {advice}"
    if row := _set_apart(sheet):
        yield (
            "rows",
            (
                f"Line {row.line}, {shorten(row.cell(sheet.layout.name), 60)!r}, may be a total "
                "or title: it stands apart, with no email or ID. Delete it, or the gap above it."
            ),
        )
    # Of the IDs in Canvas's gradebook, the first are those that its downloads have.
    if not (sheet.layout.student_id and any(map(roster_layout.ends_canvas_header, sheet.rows))):
        ids = (each for each in unread if roster_layout.holds_ids(each, sheet.header, body))
        if column := next(ids, 0):
            yield "student_id", f"{sheet.title(column)} looks like IDs, and is not read."


def _set_apart(sheet: Sheet) -> Row | None:
    """The first row below a gap that lacks the email or ID which the row before it has."""

    def has_details(row: Row) -> bool:
        return bool(row.cell(sheet.layout.email) or row.cell(sheet.layout.student_id))

    for above, row in pairwise(sheet.body):
        if row.line > above.line + 1 and has_details(above) and not has_details(row):
            return row
    return None


def _all_rows(data: bytes) -> list[Row]:
    text = without_trimmings(decode(data), data, _TITLE)

    # csv.Sniffer gives up on a title row, on rows of different lengths and on a list of names.
    def fit(delimiter: str) -> tuple[tuple[int, ...], int]:
        start = list(islice(split_rows(text, delimiter, _TITLE), MOST_ROWS_ABOVE))
        header = roster_layout.find_header(start)
        split = sum(row.width > 1 for row in start)
        return roster_layout.likeness(header) if header else (), split

    rows = list(islice(split_rows(text, max(DELIMITERS, key=fit), _TITLE), _MOST_ROWS + 1))
    if not rows:
        raise InputError(NOBODY)
    if len(rows) > _MOST_ROWS:
        raise Conflict(
            f"The roster is too long: a contest holds at most {MOST_ENTRANTS:,} entrants. "
            "Split it among several contests."
        )
    return rows
