"""Groups, and the file in which a teacher lists them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from botbout.errors import InputError
from botbout.grading.directory import Directory, Listed, bare_id, id_key, may_be_one_person
from botbout.support.sheets import Row, Table

# In the order of choice. Canvas's own export of groups has three kinds of id.
ID_HEADINGS = (
    "canvasuserid",
    "(student)?id",
    "identifier|orgdefinedid|userid|sisuserid|sid|(student|id)(number|no)",
    "username|login(id)?",
    "email(address)?",
)
NAME_HEADINGS = ("(student|full)?name", "student")
_HEADINGS = {
    "id": ID_HEADINGS,
    "group": ("(group|team)s?(name)?", "(group|team)(number|no|id)"),
    "work": ("work",),
    "name": NAME_HEADINGS,
}
_ADVICE = 'A file of groups has a row for each member, under the headings "id" and "group".'


class Group(NamedTuple):
    """Those who share one piece of work. Someone who works alone is a group without a name."""

    name: str
    members: tuple[Listed, ...]
    work: str = ""  # its id in the download, if the teacher gave that


def read_groups(path: Path, known: Directory) -> list[Group]:
    """`known` is the gradebook, which must have each member, unless there is none."""
    table, rows = Table.with_columns(path, _HEADINGS, ("group", "work"), _ADVICE)
    members, names, works = defaultdict(list), dict[str, str](), dict[str, str]()
    places: dict[str, tuple[str, int]] = {}
    for row, cells in rows:
        table.check_id(row, cells["id"])
        name, work = " ".join(cells["group"].split()), cells["work"]
        if not (name or work):
            continue
        if "\n" in cells["group"]:
            raise table.wrong(row, "has a group's name that runs over several lines")
        found = known.with_any_id(cells["id"])
        if known.people and not found:
            advice = "Correct it, with any leading zeros, or delete the line"
            raise table.wrong(row, f"has {cells['id']!r}, an id that the gradebook lacks. {advice}")
        found = found or [Listed(bare_id(cells["id"]), cells["name"])]
        if len(found) > 1:
            raise table.wrong(
                row, f"has {cells['id']!r}, an id of {len(found)} people. Use another"
            )
        check_name(table, row, cells, found[0])
        key = name.casefold() or f"\n{work}"
        names.setdefault(key, name)
        if work and works.setdefault(key, work) != work:
            raise table.wrong(row, f"gives {name!r} a second piece of work. Keep one")
        first_key, first_line = places.setdefault(id_key(found[0].id), (key, row.line))
        if first_key != key:
            raise table.wrong(row, f"puts {cells['id']!r} in another group than line {first_line}")
        if first_line == row.line:
            members[key].append(found[0])
    if not members:
        raise InputError(f"{table.title} puts nobody in a group. {_ADVICE}")
    return [Group(names[key], tuple(each), works.get(key, "")) for key, each in members.items()]


def check_name(table: Table, row: Row, cells: dict[str, str], found: Listed) -> None:
    """A name beside an id shows up a slip, such as a number of another kind."""
    if not may_be_one_person(cells["name"], found.name):
        raise table.wrong(row, f"names {cells['name']!r}, but {cells['id']!r} is {found.name!r}")
