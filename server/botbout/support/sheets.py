"""Reads a sheet that someone saved as CSV, whatever its separator, title and empty rows."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from botbout.errors import InputError
from botbout.support import sheet_encodings
from botbout.support.text import letters_of, listed, one_line, shorten

DELIMITERS = ";\t|,"  # in the order of choice: a name may hold a comma
MOST_ROWS_ABOVE = 30
ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+")
_DECORATION = re.compile(r"[-=_*~,;|\s]*|```\w*")  # an empty row, a rule, or a Markdown fence
_MOST_COLUMNS, _MOST_ROWS, _LARGEST_MIB = 1000, 20_000, 20
_NUMBER = re.compile(r"(\d{1,9}|\d{1,3}(?:[,. ]\d{3}){1,2}(?=[.,]))?(?:[.,](\d+))?", re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


class Row(NamedTuple):
    """One row of a sheet that is not empty."""

    line: int
    cells: list[str]  # trimmed, and without the empty ones at its end
    saved: list[str]  # as the file has them

    @property
    def width(self) -> int:
        return len(self.saved)

    def cell(self, column: int) -> str:
        """Columns count from 1, and 0 means that there is none."""
        return self.cells[column - 1] if 0 < column <= len(self.cells) else ""


def without_trimmings(text: str, data: bytes, title: str) -> str:
    """The text of a file, less what Excel adds at its ends. `title` is as in "the roster"."""
    if "\0" in text or data.startswith(b"PK\x03\x04"):
        advice = "In your spreadsheet, save it as CSV."
        raise InputError(f"{title[0].upper()}{title[1:]} is not a text file. {advice}")
    text = re.sub(r'\A"?sep=."?[^\r\n]*', "", text)
    filled = len(text.rstrip(f"{DELIMITERS} \r\n"))  # there may be a million empty rows
    return text[:filled] + re.split(r"[\r\n]", text[filled:], maxsplit=1)[0]


def split_rows(
    text: str, delimiter: str, title: str, *, is_typed: bool = True, strict: bool = False
) -> Iterator[Row]:
    """Someone who types a sheet may put a space before a cell's quotation mark."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_typed, strict=strict)
    try:
        for cells in filter(any, reader):
            if _DECORATION.fullmatch("".join(cells)):
                continue
            if any(cells[_MOST_COLUMNS:]):
                raise InputError(
                    f"Line {reader.line_num} of {title} has more than {_MOST_COLUMNS:,} "
                    "columns. Delete those that it doesn't need."
                )
            filled = [cell.strip() for cell in cells[:_MOST_COLUMNS]]
            while filled and not filled[-1]:
                filled.pop()
            yield Row(reader.line_num, filled, cells[:_MOST_COLUMNS])
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {title} is not CSV: {error}.") from None


def number_in(cell: str, highest: float = math.inf) -> float | None:
    """With a decimal point or comma. None if it is none, or can be read in two ways, as 1,000.

    Where the `highest` that makes sense is below a thousand, there is only one way.
    """
    text = " ".join(cell.split())
    found = _NUMBER.fullmatch(text)
    if not (text and found) or (highest >= 1000 and _THOUSANDS_OR_DECIMALS.fullmatch(text)):
        return None
    whole, decimals = found.groups("0")
    return float(f"{re.sub('[,. ]', '', whole)}.{decimals}")


class Table(NamedTuple):
    """A file's header, and the rows below it."""

    title: str
    header: Row
    rows: list[Row]
    delimiter: str
    encoding: str

    @classmethod
    def read(
        cls, path: Path, is_header: Callable[[Row], bool], advice: str, *, is_typed: bool = True
    ) -> Self:
        """`advice` says what a file without such a header should be."""
        title, data = one_line(repr(str(path))), _read(path)
        encoding = sheet_encodings.likely_encoding(data)
        text = without_trimmings(data.decode(encoding, errors="replace"), data, title)
        if not sheet_encodings.is_unicode(data) and (
            doubt := sheet_encodings.unclear_letters(data, title)
        ):
            raise InputError(f"{doubt} Save it as CSV UTF-8.")
        text = text.removeprefix("\N{BYTE ORDER MARK}")
        for delimiter in DELIMITERS:
            start = islice(split_rows(text, delimiter, title, is_typed=is_typed), MOST_ROWS_ABOVE)
            if header := next(filter(is_header, start), None):
                every = split_rows(text, delimiter, title, is_typed=is_typed, strict=True)
                below = (e for e in every if e.line > header.line and e.cells != header.cells)
                table = cls(title, header, list(islice(below, _MOST_ROWS + 1)), delimiter, encoding)
                table._check_size()
                return table
        raise InputError(f"{title} has no header that botbout knows. {advice}")

    @classmethod
    def with_columns(
        cls, path: Path, headings: Mapping[str, Sequence[str]], needs: Sequence[str], advice: str
    ) -> tuple[Self, list[tuple[Row, dict[str, str]]]]:
        """Each row's cells by their meanings, of which the header has an id and one of `needs`.

        `headings` has, for each meaning, the patterns of its heading in the order of choice.
        """

        def columns(row: Row) -> dict[str, list[int]]:
            choices = (
                (meaning, [columns_headed(row, pattern) for pattern in patterns])
                for meaning, patterns in headings.items()
            )
            return {meaning: next(filter(None, found), []) for meaning, found in choices}

        def is_header(row: Row) -> bool:
            found = columns(row)
            return bool(found["id"]) and any(found[each] for each in needs)

        table = cls.read(path, is_header, advice)
        chosen = {}
        for meaning, found in columns(table.header).items():
            if len(found) > 1:
                names = listed([repr(table.header.cell(each)) for each in found])
                raise table.wrong(table.header, f"has {names} for the {meaning}. Keep one")
            chosen[meaning] = found[0] if found else 0
        return table, [
            (row, {meaning: row.cell(column) for meaning, column in chosen.items()})
            for row in table.rows
        ]

    def wrong(self, row: Row, what: str) -> InputError:
        return InputError(one_line(f"Line {row.line} of {self.title} {what}."))

    def check_id(self, row: Row, cell: str) -> None:
        if not cell:
            start = shorten(", ".join(filter(None, row.cells)), 40)
            raise self.wrong(row, f"has no id: {start!r}. Give it one, or delete the line")
        if ROUNDED_ID.fullmatch(cell):
            raise self.wrong(row, f"has the id {cell}, which a spreadsheet has rounded")

    def _check_size(self) -> None:
        if len(self.rows) > _MOST_ROWS:
            raise InputError(f"{self.title} has more than {_MOST_ROWS:,} rows. Give it in parts.")
        for row in self.rows:
            if len(row.cells) > len(self.header.cells):
                advice = f"Put a cell that holds a {self.delimiter!r} in quotes"
                raise self.wrong(row, f"has more cells than its header. {advice}")


def columns_headed(header: Row, pattern: str) -> list[int]:
    """The pattern is of a heading's letters and digits, in lower case."""
    cells = enumerate(header.cells, 1)
    return [column for column, cell in cells if re.fullmatch(pattern, letters_of(cell))]


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read((_LARGEST_MIB << 20) + 1)
    except OSError as error:
        raise InputError(f"Can't read {str(path)!r}: {error.strerror}.") from None
    if len(data) > _LARGEST_MIB << 20:
        raise InputError(f"{str(path)!r} is over {_LARGEST_MIB} MiB. Export fewer columns.")
    return data
