"""What is left of a bot's source without its comments, its layout and the names that it chose."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress

from botbout.bots.detection.detect import detect
from botbout.bots.detection.sources import MOST_MODULES, Sources
from botbout.bots.errors import BotError, rejecting

_LINKED = ("c", "cpp", "go")
_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+).?"""
    rf"|(?P<name>{_NAME})|\w+|[^\s,]|,(?!\s*+[)\]}}])"  # a formatter adds a list's last comma
)
_NAME_IN_TEXT = re.compile(rf"(?<=[{{$]){_NAME}")
# To swap two of these is to change the program, though it keeps the pattern of its names.
_FIXED = re.compile(
    r"if|else|elif|for|while|return|break|continue|not|and|or|in|is|min|max|sum|abs|any|all"
    r"|true|false|none|null",
    re.IGNORECASE,
)


def code_hash(path: str, sources: Sources) -> bytes:
    """A hash of a source file that its comments and its layout don't change."""
    return _hash(path, sources, lambda name: name)


def shape_of(path: str, sources: Sources) -> bytes:
    """As `code_hash`, but other names, semicolons and commas don't change it either."""
    numbers: dict[str, int] = {}

    def numbered(name: str) -> str:
        return name if _FIXED.fullmatch(name) else f"#{numbers.setdefault(name, len(numbers))}"

    return _hash(path, sources, numbered, skipped=";,")


def paths_in_play(sources: Sources, game: str) -> list[str]:
    """The entry and its helpers, so that a file that nothing uses hides no likeness."""
    with suppress(BotError), rejecting():
        if (entry := detect(sources.files, game).entry) in sources.own:
            return list(dict.fromkeys([entry, *sources.used_by(entry), *linked(entry, sources)]))
    return list(sources.own)[:MOST_MODULES]


def linked(entry: str, sources: Sources) -> list[str]:
    """The files that are built with it, in a language that calls into a file without naming it."""
    if sources.own[entry].name not in _LINKED:
        return []
    return sources.with_siblings(entry, *_LINKED)[1:MOST_MODULES]


def _hash(path: str, sources: Sources, renamed: Callable[[str], str], skipped: str = "") -> bytes:
    if not sources.own[path].is_source:
        return hashlib.sha256(sources.files[path]).digest()

    def plain(token: re.Match[str]) -> str:
        if token["quote"]:
            text = token["text"].replace('\\"', '"').replace("\\'", "'")
            return '"' + _NAME_IN_TEXT.sub(lambda name: renamed(name[0]), text)
        return renamed(token[0]) if token["name"] else token[0]

    tokens = (plain(each) for each in _TOKEN.finditer(sources.code(path)) if each[0] not in skipped)
    return hashlib.sha256("\n".join(tokens).encode(errors="replace")).digest()
