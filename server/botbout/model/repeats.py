"""Most rounds of a long match repeat an earlier one, so each can be a letter that picks its kind.

The store, the cluster and the viewer all use this. The letters are stored, so they never change.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec

Item = TypeVar("Item")

_FIRST_LETTER = ord("0")
_MOST_KINDS = 0xD800 - _FIRST_LETTER  # from there on, code points are not text


def abbreviate(
    items: Sequence[Item], encode: Callable[[Item], bytes] = msgspec.json.encode
) -> tuple[list[Item], str]:
    """The kinds, and a letter for each item. If too few repeat: the items, and no letters."""
    keys = list(map(encode, items))  # or 1, 1.0 and True would pass for one move
    kinds = dict(zip(keys, items, strict=True))
    if len(kinds) > min(len(items) // 2, _MOST_KINDS):
        return list(items), ""
    # Sorted, so that matches which are deflated together list their kinds alike.
    letters = {key: chr(_FIRST_LETTER + place) for place, key in enumerate(sorted(kinds))}
    return [kinds[key] for key in letters], "".join(map(letters.__getitem__, keys))


def expand(kinds: list[Item], letters: str) -> list[Item]:
    """Items that are alike are one object. Raises KeyError for a letter that has no kind."""
    if not letters:
        return kinds
    by_letter = {chr(_FIRST_LETTER + place): kind for place, kind in enumerate(kinds)}
    return list(map(by_letter.__getitem__, letters))
