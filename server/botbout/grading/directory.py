"""Finds people by an id or a name. It gives all who fit, and never chooses among them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from botbout.support.text import letters_of


class Listed(NamedTuple):
    """Someone as a gradebook, a file of groups or a download has them."""

    id: str
    name: str = ""
    other_ids: tuple[str, ...] = ()  # such as a student number, a login or an email
    groups: tuple[tuple[int, str], ...] = ()  # each with the gradebook's column that says so


def bare_id(cell: str) -> str:
    """Without what Brightspace, Moodle or a spreadsheet puts before it."""
    return re.sub(r"^(#|'|participant\s+(?=\d+$))", "", cell.strip(), flags=re.IGNORECASE)


def id_key(cell: str) -> str:
    return bare_id(cell).casefold()


def group_key(name: str) -> str:
    """Systems drop a name's punctuation when they make a file's name of it."""
    return letters_of(name) or name


def name_words(name: str) -> tuple[str, ...]:
    """The same for "Zoë O'Neil" and "ONeil, Zoe"."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name).casefold())
    return tuple(sorted(re.findall(r"[^\W_]+", plain)))


def may_be_one_person(name: str, other: str) -> bool:
    """Whether two names share a word, or one of them is not known."""
    words, others = set(name_words(name)), set(name_words(other))
    return not (words and others and words.isdisjoint(others))


class Directory:
    """People with distinct ids."""

    def __init__(self, people: Iterable[Listed]) -> None:
        self.people = list(people)
        self._by_own_id = {id_key(each.id): each for each in self.people}
        self._by_id: dict[str, list[Listed]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], list[Listed]] = defaultdict(list)
        for each in self.people:
            for key in {id_key(cell) for cell in (each.id, *each.other_ids)} - {""}:
                self._by_id[key].append(each)
            if words := name_words(each.name):
                self._by_name[words].append(each)

    def with_own_id(self, cell: str) -> list[Listed]:
        found = self._by_own_id.get(id_key(cell))
        return [found] if found else []

    def with_any_id(self, *cells: str) -> list[Listed]:
        found = (each for cell in cells for each in self._by_id.get(id_key(cell), ()))
        return list(dict.fromkeys(found))

    def called(self, name: str) -> list[Listed]:
        return self._by_name.get(name_words(name), [])
