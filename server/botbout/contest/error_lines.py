"""Finds the line of a draft that an error is about."""

import re
from collections.abc import Iterable

# As in `bot.c:3:5`, `bot.py, line 3`, `"bot.py", line 3`, `bot.sh: line 3` and `bot.sh: 3:`.
_AFTER_THE_NAME = r"""(?:\.[cm]js)?"?(?:[,:] line |: ?)(\d{1,9})\b"""
_REMARK = re.compile(r"(^|: )(warning|note)\b")


def line_of_error(filename: str, texts: Iterable[str]) -> int | None:
    """The first that the texts name. A compiler's warnings are passed over."""
    place = re.compile(rf"(?<![\w.-]){re.escape(filename)}{_AFTER_THE_NAME}")
    before = ""
    for line in (line for text in texts for line in text.splitlines()):
        # Rust gives the place on a line of its own, below the message.
        message = before if line.lstrip().startswith("-->") else line.partition(" error")[0]
        if (found := place.search(line)) and not _REMARK.search(message):
            return int(found[1])
        before = line
    return None
