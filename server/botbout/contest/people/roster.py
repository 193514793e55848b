"""The people whom a roster lists."""

from collections import defaultdict
from typing import NamedTuple

from pydantic import ValidationError

from botbout.contest.fields import LONGEST_STUDENT_ID
from botbout.contest.inputs import NewEntrant
from botbout.contest.people.roster_layout import Layout
from botbout.contest.people.roster_sheet import NOBODY, Choices, Sheet, read_sheet
from botbout.errors import InputError
from botbout.store.entrants import name_key
from botbout.support.sheets import ROUNDED_ID, Row
from botbout.support.text import one_line, shorten


class Person(NamedTuple):
    """Someone whom a roster lists."""

    line: int
    name: str
    email: str
    student_id: str
    team: str  # empty for someone who plays alone


def read_roster(data: bytes, choices: Choices | None = None) -> list[Person]:
    """Its people, for a caller who sees no preview. A roster that is not clear is refused."""
    sheet = read_sheet(data, choices or Choices())
    if sheet.doubts:
        arguments = [each for each in sheet.doubts if each in Choices.model_fields]
        query = "&".join(f"{each}=..." for each in arguments)
        advice = f" Mend the file, or add ?{query} to the URL."
        raise InputError(" ".join(sheet.doubts.values()) + advice * bool(arguments))
    return people_in(sheet)


def people_in(sheet: Sheet) -> list[Person]:
    """One wrong row refuses the whole file. Rows are one person only if more than a name agrees."""
    if not sheet.layout.name:
        raise InputError("Choose which column of the roster holds the names.")
    if (column := max(sheet.layout[1:])) > max(row.width for row in sheet.rows):
        raise InputError(f"The roster has no column {column}. Columns count from 1.")
    namesakes: dict[str, list[Person]] = defaultdict(list)
    for row in sheet.body:
        if sheet.header and len(row.cells) > sheet.header.width:
            raise InputError(
                f"Line {row.line} of the roster has more cells than its header. "
                'Put a name that holds a comma in quotes, as in "Lovelace, Ada".'
            )
        person = _person(row, sheet.layout)
        _add(person, namesakes[name_key(person.name)])
    if not namesakes:
        raise InputError(NOBODY)
    return sorted(person for people in namesakes.values() for person in people)


def _add(person: Person, namesakes: list[Person]) -> None:
    """Adds the person, or merges them with a namesake who has the same email or ID."""
    for place, known in enumerate(namesakes):
        emails = known.email.casefold(), person.email.casefold()
        given = [pair for pair in (emails, (known.student_id, person.student_id)) if all(pair)]
        if given and all(one == other for one, other in given):
            if len({name_key(known.team), name_key(person.team)} - {""}) == 2:
                raise InputError(
                    f"Lines {known.line} and {person.line} of the roster put {person.name!r} in "
                    "two teams. Delete one of them."
                )
            namesakes[place] = known._replace(
                email=known.email or person.email,
                student_id=known.student_id or person.student_id,
                team=known.team or person.team,
            )
            return
    namesakes.append(person)


def _person(row: Row, layout: Layout) -> Person:
    name, surname, email = map(row.cell, (layout.name, layout.surname, layout.email))
    if not (name.endswith(f" {surname}") or name.startswith(f"{surname},")):
        name += f" {surname}"
    if "\n" in name:
        raise InputError(
            f"The name that ends on line {row.line} of the roster runs over several lines. "
            "Look for a quotation mark that is never closed."
        )
    if "\N{REPLACEMENT CHARACTER}" in name:
        raise InputError(
            f"The name on line {row.line} of the roster has a letter that its encoding lacks. "
            "Choose another encoding, or save it as CSV UTF-8."
        )
    if email and "@" not in email:
        raise InputError(
            f"Line {row.line} of the roster has {shorten(email, 60)!r} as an email. "
            "Mend it or leave it empty."
        )
    try:
        new = NewEntrant(name=name, email=email, team=row.cell(layout.team) or None)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(
            f"The {first['loc'][0]} on line {row.line} of the roster is wrong: {cause}. "
            "Mend the row or delete it."
        ) from None
    student_id = shorten(one_line(row.cell(layout.student_id)), LONGEST_STUDENT_ID)
    if ROUNDED_ID.fullmatch(student_id):
        raise InputError(
            f"Line {row.line} of the roster has the ID {student_id}, which a spreadsheet has "
            "rounded. Format that column as text, and fill it in again."
        )
    return Person(row.line, new.name, new.email, student_id, new.team or "")
