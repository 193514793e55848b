"""An export of a gradebook: who is in it, and the same file with one column's marks filled in."""

import csv
import html
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from botbout.errors import InputError
from botbout.grading.directory import Directory, Listed, bare_id, id_key
from botbout.grading.downloads.systems import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from botbout.grading.gradebook.layouts import (
    LAYOUTS,
    MarkColumn,
    column_headed,
    points_possible,
)
from botbout.model.grades import Grade, rounded
from botbout.support.sheets import Row, Table, columns_headed, number_in
from botbout.support.text import letters_of, listed, spreadsheet_cell

_ADVICE = (
    "Give Moodle's grading worksheet, or the gradebook that Canvas, Blackboard or Brightspace "
    "exports, as it was downloaded and with its headings in English."
)
_OUR_COMMENT = re.compile(r"\[botbout: [^\]]*\]")
_WORKSHEET = (
    "Moodle's is not the export of its Grades page: turn on Offline grading worksheet in the "
    "assignment, and choose Download grading worksheet there."
)
_EXCUSED = ("ex", "excused", "exempt")
_NO_MARK = ("", "-", "needs grading", "in progress")
Notes = dict[str, list[str]]


class Export:
    """It is checked whole as it is read, so that nothing is played for a file that won't do."""

    def __init__(self, path: Path, column: str | None, points: float | None) -> None:
        advice = f"{_ADVICE} {_WORKSHEET}"
        self._table = table = Table.read(
            path, lambda row: any(each.fits(row) for each in LAYOUTS), advice, is_typed=False
        )
        self._layout = next(each for each in LAYOUTS if each.fits(table.header))
        self.system = self._layout.system
        if not re.fullmatch(self._layout.order, " ".join(map(letters_of, table.header.cells))):
            cause = f"has its columns in an order that {self.system} can't import"
            raise table.wrong(table.header, f"{cause}. Export it again")
        self._names = self._columns(self._layout.names)
        self._groups = columns_headed(table.header, ".*(group|team)s?(name|membership)?")
        self._people = self._read_people()
        self.directory = Directory(self._people.values())
        self.column = self._chosen(column)
        self.maximum = number_in(self.column.maximum)
        self.points = self._full_mark(points)

    @property
    def has_names(self) -> bool:
        return bool(self._names)

    @property
    def late(self) -> set[str]:
        """Whose status says so, as Moodle's "Submitted for grading - 2 days late" does."""
        status = column_headed(self._table, "status") if self.system == MOODLE else 0
        rows = (row for row in self._table.rows if re.search(r"\blate\b", row.cell(status)))
        return {self._people[row.line].id for row in rows}

    def filled(self, grades: Iterable[Grade]) -> tuple[bytes, Notes]:
        """The file to import, and who has a mark that needs a word, by that word."""
        marked = {each.student_id: each for each in grades if each.mark is not None or each.remark}
        table, notes, text = self._table, defaultdict(list), io.StringIO()
        writer = csv.writer(
            text,
            delimiter=table.delimiter if table.delimiter in self._layout.delimiters else ",",
            quoting=csv.QUOTE_ALL if self.system == BLACKBOARD else csv.QUOTE_MINIMAL,
        )
        width, point = len(table.header.cells), self._decimal_point()
        own_words = [*self._names, *self._columns(["onlinetext"])]
        for row in (table.header, *table.rows):
            cells = (row.saved + [""] * width)[:width]
            if person := self._people.get(row.line):
                for column in own_words:  # no import reads these
                    if re.match(r"[=+@-].", row.cell(column)):
                        cells[column - 1] = spreadsheet_cell(cells[column - 1])
                if (grade := marked.get(person.id)) and (
                    note := self._fill(row, cells, grade, point)
                ):
                    notes[note].append(person.id)
            writer.writerow(cells)
        is_unreadable = self._layout.needs_utf8 and not table.encoding.startswith("utf-8")
        encoding = "utf-8" if is_unreadable else table.encoding
        return text.getvalue().encode(encoding, errors="xmlcharrefreplace"), dict(notes)

    def _fill(self, row: Row, cells: list[str], grade: Grade, point: str) -> str:
        """Puts in the mark and the comment. Gives what the teacher should know of that."""
        before = row.cell(self.column.number)
        if before.casefold() in _EXCUSED:
            return "Excused in the gradebook, so left as they were"
        if row.cell(column_headed(self._table, "gradecanbechanged")).casefold() == "no":
            return "Locked in the gradebook, so left as they were"
        if self.column.comments:
            cells[self.column.comments - 1] = _with_comment(cells[self.column.comments - 1], grade)
        if grade.mark is None or number_in(before, self.points) == grade.mark:
            return ""
        mark = f"{grade.mark:.2f}".rstrip("0").removesuffix(".")
        cells[self.column.number - 1] = mark.replace(".", point)
        return "" if before.casefold() in _NO_MARK else "Had another mark, which is replaced"

    def _decimal_point(self) -> str:
        """The file's own. Moodle takes a point in every language, and a comma only in some."""
        columns = list(self._layout.mark_columns(self._table))
        cells = [row.cell(each.number) for row in self._table.rows for each in columns]
        cells += [each.maximum for each in columns]
        has_comma = any(re.fullmatch(r"[\d.]+,(\d\d?|\d{4,})", cell) for cell in cells)
        return "," if has_comma and self.system != MOODLE else "."

    def _columns(self, patterns: Iterable[str]) -> list[int]:
        return [column for each in patterns if (column := column_headed(self._table, each))]

    def _read_people(self) -> dict[int, Listed]:
        """By their lines."""
        table, people, lines = self._table, {}, dict[str, int]()
        id_columns = self._columns(self._layout.ids)
        maxima = points_possible(table) if self.system == CANVAS else None
        for row in table.rows:
            ids = [bare_id(row.cell(column)) for column in id_columns]
            if maxima and row.line <= maxima.line and not ids[0].isdecimal():
                continue
            # Brightspace imports by either of its ids, and someone may lack the first.
            own = ids[0] or (next(filter(None, ids), "") if self.system == BRIGHTSPACE else "")
            if row.width < len(table.header.cells):
                raise table.wrong(row, "has fewer cells than its header. Export it again")
            table.check_id(row, own)
            if self.system in (MOODLE, CANVAS) and not own.isdecimal():
                raise table.wrong(
                    row, f"has {own!r} in place of {self.system}'s id. {_ADVICE[:-1]}"
                )
            if (first := lines.setdefault(id_key(own), row.line)) != row.line:
                raise table.wrong(row, f"has the id {own!r}, as line {first} has. Export it again")
            name = " ".join(filter(None, map(row.cell, self._names)))
            groups = tuple((each, row.cell(each)) for each in self._groups if row.cell(each))
            people[row.line] = Listed(own, name, tuple(ids), groups)
        if not people:
            raise InputError(f"{table.title} lists no student. {_ADVICE}")
        return people

    def _chosen(self, wanted: str | None) -> MarkColumn:
        table, every = self._table, list(self._layout.mark_columns(self._table))
        if not every:
            raise InputError(
                f"{table.title} has no assignment's column. Make the assignment in {self.system}, "
                "and export the gradebook again."
            )

        def is_wanted(column: MarkColumn) -> bool:
            names = column.title, table.header.cell(column.number)
            return wanted is None or wanted.strip().casefold() in map(str.casefold, names)

        found = list(filter(is_wanted, every))
        if len(found) != 1:
            titles = [each.title for each in every]
            names = (
                e.title if titles.count(e.title) == 1 else table.header.cell(e.number)
                for e in every
            )
            cause = f"It is not clear which column of {table.title} takes the marks"
            if not found:
                cause = f"{table.title} has no column of marks that is called {wanted!r}"
            raise InputError(
                f"{cause}. It has {listed(list(map(repr, names)))}. Name one with --column."
            )
        if not found[0].takes_points:
            raise InputError(
                f"The column {found[0].title!r} of {table.title} does not hold points. In "
                f"{self.system}, have it graded and shown in points, and export it again."
            )
        return found[0]

    def _full_mark(self, points: float | None) -> float:
        maximum, title = self.maximum, self.column.title
        if not (full := points or maximum):
            raise InputError(
                f"{self._table.title} gives no clear maximum for {title!r}. Give it with --points."
            )
        if maximum and full > maximum and self._layout.heeds_maximum:
            raise InputError(
                f"--points is {full:g}, and {self.system} takes no mark above {maximum:g} for "
                f"{title!r}. Lower it, or raise the maximum there and export it again."
            )
        return full


def _with_comment(cell: str, grade: Grade) -> str:
    """Ours is in brackets, so the next grading replaces it and leaves the teacher's own words."""
    said = [f"Your bot's score is {rounded(grade.score or 0, 3):.1%}."] if grade.against else []
    if grade.status == "rejected":
        said.append("Your bot could not be played.")
    if grade.remark:
        said.append(grade.remark)
    text = html.escape(" ".join(said), quote=False).replace("]", "&#93;")  # both show it as HTML
    ours = f"[botbout: {text}]" if said else ""
    if _OUR_COMMENT.search(cell):
        return _OUR_COMMENT.sub(lambda _: ours, cell)
    return " ".join(filter(None, (cell, ours)))
