"""Where a name may be broken or cut, so that its words stay whole and it is like no other."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from markupsafe import Markup

_LONG_WORD = re.compile(r"\S{19,}")
_JOINT = re.compile(r"(?<=[_@,./])(?=[^\W_])|(?<=[a-z])(?=[A-Z][a-z])")
_ALWAYS_SHOWN = 8  # letters, at the start of a name or of one of its parts


def breakable(name: str) -> Markup | str:
    """A long word may break where its writer joined two, as in a_long_name or aLongName."""
    pieces = _pieces(name)
    return Markup("<wbr>").join(pieces) if len(pieces) > 1 else name


def longest_word(name: str) -> int:
    return max((len(word) for piece in _pieces(name) for word in piece.split()), default=0)


def telling_parts(names: Iterable[str]) -> dict[str, list[str]]:
    """Splits each name before every word in which it first differs from another.

    A tight place cuts each part's end off, which leaves those words. A name of one part is absent.
    """
    distinct = set(names)
    starts = Counter(name[:end] for name in distinct for end in range(len(name) + 1))
    parts = {}
    for name in distinct:
        cuts = [0]
        for at in range(_ALWAYS_SHOWN, len(name)):
            differs = starts[name[: at + 1]] < starts[name[:at]]
            if differs and at - cuts[-1] >= _ALWAYS_SHOWN // 2:
                cuts.append(_start_of_word(name, at))
        if len(cuts := sorted(set(cuts))) > 1:
            parts[name] = _split(name, cuts[1:])
    return parts


def _start_of_word(name: str, at: int) -> int:
    """Or else a letter just before, since a mark or an emoji's tail can't stand alone."""
    near = [each for each in range(at, at - _ALWAYS_SHOWN // 2, -1) if name[each].isalnum()]
    return next((each for each in near if name[each - 1] in " _-@,=."), near[-1] if near else 0)


def _pieces(name: str) -> list[str]:
    words = _LONG_WORD.finditer(name)
    joints = (joint for word in words for joint in _JOINT.finditer(name, *word.span()))
    return _split(name, [joint.start() for joint in joints])


def _split(name: str, cuts: list[int]) -> list[str]:
    return [name[start:end] for start, end in pairwise([0, *cuts, len(name)])]
