"""Where a roster has its people, and which column holds what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from botbout.support.sheets import Row
from botbout.support.text import letters_of

_PERSON = "(?:student|pupil|learner|child|entrant|participant|player)s?"
_OWN = rf"(?:{_PERSON})?(?:legal)?"
_NUMBER = "(id|number|no|nr)"
_HEADINGS = {
    "team": r"team(name)?",
    "full": rf"{_OWN}(full|display)names?",
    "name": rf"{_OWN}names?|nameof(the)?{_PERSON}",
    "person": _PERSON,
    "first": rf"{_OWN}((first|given|fore|vor|f)names?|first|pr[eé]nom)",
    "preferred": rf"{_OWN}preferred(first|fore)?name",
    "last": rf"{_OWN}(preferred)?((last|family|sur|nach|familien|l)name|last)",
    "email": rf"({_PERSON}|school|college|university|work|primary)?e?mail(add?ress)?(e|es|s)?",
    "id": rf"({_PERSON}|candidate|matric(ulation)?|reg(istration)?|roll|(sis)?user|id){_NUMBER}|id"
    "|matrikel(nummer|nr)|idnummer",
}
# In the order of choice.
_NAME_PARTS = (
    ("first", "last"),
    ("full",),
    *((each, "last") for each in ("name", "preferred", "person")),
    *((each,) for each in ("name", "person", "team", "first", "preferred", "last")),
)
_EMAIL = re.compile(r"[^@\s,;|]+@[^@\s,;|]+")
_OF_SOMEONE_ELSE = re.compile("parent|guardian|carer|mother|father|teacher|tutor", re.IGNORECASE)
_ID = re.compile(r"(?!\d+[/-]\d+[/-]\d+$)(?=.*\d{3})([\w/-]+(\.0)?|\d{3,}([. ]\d{3,})+)")  # no date
_ID_HEADING = re.compile(rf"(?i:\b{_NUMBER})\W*$|ID$")
_LONGEST_HEADING = 60


class Layout(NamedTuple):
    """How to read a roster. Columns count from 1, and 0 means that there is none."""

    first_line: int = 1
    name: int = 0
    surname: int = 0
    email: int = 0
    student_id: int = 0
    team: int = 0


def find_header(rows: Sequence[Row]) -> Row | None:
    """The row with the most headings that we know, if those include one for the names."""

    def may_be_header(row: Row) -> bool:
        text = " ".join(row.cells).casefold()
        # Further down a list of names, "Player" is someone's name.
        is_placed = row is rows[0] or len(row.cells) > 1 or "name" in text
        return is_placed and bool(_name_columns(meanings(row))) and not has_email(row)

    return max(filter(may_be_header, rows), key=likeness, default=None)


def likeness(header: Row) -> tuple[int, int, bool]:
    """The higher, the more it looks like a header, and the less like a title such as Students."""
    return len(meanings(header)), len(header.cells), "name" in meanings(header)


def meanings(row: Row) -> dict[str, int]:
    """The columns that this row would name, if it were the header."""
    columns: dict[str, int] = {}
    for column, cell in enumerate(row.cells, 1):
        heading = letters_of(cell[:_LONGEST_HEADING])
        for meaning, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, heading):
                columns.setdefault(meaning, column)
    return columns


def layout_under(header: Row, rows: Sequence[Row]) -> Layout:
    columns, first_line = meanings(header), header.line + 1
    below = [row for row in rows if row.line >= first_line and row.cells != header.cells]
    for row in below[:3]:
        if ends_canvas_header(row):
            first_line = row.line + 1
    others = {meaning: column for meaning, column in columns.items() if meaning != "person"}
    if "person" in columns and _name_columns(others) and holds_ids(columns["person"], None, below):
        columns = {"id": columns["person"]} | others
    emails = (
        column
        for column, heading in enumerate(header.cells, 1)
        if not _OF_SOMEONE_ELSE.search(heading) and _holds_emails(column, below)
    )
    name, surname = (*_name_columns(columns), 0)[:2]
    email = columns.get("email") or next(emails, 0)
    team = columns.get("team", 0)  # if it is the only name, each row is a team of one
    return Layout(first_line, name, surname, email, columns.get("id", 0), team * (team != name))


def ends_canvas_header(row: Row) -> bool:
    return row.cell(1) == "Points Possible"


def layout_without_header(rows: Sequence[Row]) -> Layout:
    """The names are in the only column that holds no emails. If there are more, it is not known."""
    filled = filled_columns(rows)
    email = next((column for column in filled if _holds_emails(column, rows)), 0)
    others = [column for column in filled if column != email]
    return Layout(rows[0].line, others[0] if len(others) == 1 else 0, email=email)


def filled_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells, 1) if cell})


def has_email(row: Row) -> bool:
    return any(map(_EMAIL.fullmatch, row.cells))


def holds_ids(column: int, header: Row | None, rows: Sequence[Row]) -> bool:
    """Whether its cells differ, and its heading says so or most have three digits in a row."""
    cells = _filled(column, rows)
    is_headed_so = header is not None and _ID_HEADING.search(header.cell(column)) is not None
    look_so = 2 * sum(bool(_ID.fullmatch(cell)) for cell in cells) > len(cells)
    return 2 * len(set(cells)) > len(cells) and (is_headed_so or look_so)


def _holds_emails(column: int, rows: Sequence[Row]) -> bool:
    cells = _filled(column, rows)
    return 2 * sum(bool(_EMAIL.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _filled(column: int, rows: Sequence[Row]) -> list[str]:
    return [cell for row in rows if (cell := row.cell(column))]


def _name_columns(columns: dict[str, int]) -> list[int]:
    for parts in _NAME_PARTS:
        if all(part in columns for part in parts):
            return [columns[part] for part in parts]
    return []
