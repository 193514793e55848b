"""Keeps users' text plain wherever it is shown."""

import difflib
import re
import shlex
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

import msgspec

# Controls, line separators, bidirectional overrides, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """The text with everything that could steer a terminal spelled out as an escape."""
    if text.isprintable():  # nearly all is, and this is far quicker
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    """Like `one_line`, but it keeps line breaks and expands tabs."""
    lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
    return "\n".join(map(one_line, lines))


def shell_command(*words: str) -> str:
    """As `shlex.join`, but on one line that is safe to show in a terminal."""
    return " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    def in_octal(found: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in found[0].encode(errors="surrogateescape"))

    if not _UNPRINTABLE.search(word):
        return shlex.quote(word)
    # dash has no $'...', so that is only for the final newlines, which $(...) would drop.
    body = word.rstrip("\n")
    escaped = re.sub(rf"^-|[%\\!]|{_UNPRINTABLE.pattern}", in_octal, body)
    return f'"$(printf {shlex.quote(escaped)})"' + "$'\\n'" * (len(word) - len(body))


def json_text(value: object) -> str:
    """JSON that is also safe to show in a terminal."""
    text = msgspec.json.encode(value).decode()
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def letters_of(text: str) -> str:
    """Only its letters and digits, in lower case, which is what systems keep of a name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def spreadsheet_cell(text: str) -> str:
    """The text in a form that no spreadsheet takes for a formula."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def decode(data: bytes) -> str:
    """A text file as editors save it: UTF-8, UTF-16 with a BOM, or Windows-1252; LF endings."""
    # Not charset-normalizer: it misreads most short texts in Windows-1252, such as a source with
    # one "Müller" in it, which it takes for Baltic.
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig", "replace" if data.startswith(BOM_UTF8) else "strict")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    words = list(known)
    if near := difflib.get_close_matches(wrong.lower(), words, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(words)}." if words else "There are none to choose from."


def number(value: float, decimals: int = 1) -> str:
    """With up to so many decimals, which must be one or more."""
    if type(value) is int:  # a float would round a large one, and is slower
        return f"{value:,}".replace("-", "−")
    text = f"{value:,.{decimals}f}".rstrip("0").removesuffix(".")
    return "0" if text == "-0" else text.replace("-", "−")


def signed(value: float, decimals: int = 1) -> str:
    return ("+" if round(value, decimals) > 0 else "") + number(value, decimals)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def listed_few(words: Sequence[str], most: int = 10) -> str:
    """As `listed`, but it only counts those after the first `most`."""
    return listed([*words[:most], *[f"{len(words) - most:,} more"] * (len(words) > most)])


def with_breaks_escaped(json: bytes) -> bytes:
    """JSON may hold these three raw, but readers such as Java's Scanner end a line there."""
    for letter in "\x85\u2028\u2029":
        json = json.replace(letter.encode(), b"\\u%04x" % ord(letter))
    return json
