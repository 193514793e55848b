"""Files: writes one so that nobody meets half of it, and names one in any locale."""

import io
import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar

from botbout.errors import HostError

DATABASE_FILE = "botbout.db"  # a folder that has one holds results, and no bot
HASHES_FILE = ".botbout-written"  # in a folder of results, also with PostgreSQL
DRAFTS = ".botbout-draft-*"
_MakeWay = Callable[[Path, Path], None]
_Key = TypeVar("_Key")
_MOST_NAME_BYTES = 150
# Characters for private use, in place of the surrogates that stand for bytes which are not UTF-8.
_STAND_INS = {0xDC00 + byte: 0xF0000 + byte for byte in range(0x80, 0x100)}
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@contextmanager
def replacing(path: Path, make_way: _MakeWay | None = None) -> Iterator[TextIO]:
    with replacing_bytes(path, make_way) as raw, io.TextIOWrapper(raw, "utf-8", newline="") as file:
        yield file


@contextmanager
def replacing_bytes(path: Path, make_way: _MakeWay | None = None) -> Iterator[BinaryIO]:
    """`make_way` is given the path and the finished draft, just before that takes its place."""
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(4)))
    try:
        with draft.open("xb") as file:
            yield file
        if make_way:
            make_way(path, draft)
        draft.replace(path)
    except OSError as error:
        # Windows won't replace a file that is open, as a CSV file is while Excel shows it.
        may_be_open = sys.platform == "win32" and isinstance(error, PermissionError)
        advice = " If another program has it open, close it there." if may_be_open else ""
        raise HostError(f"Can't write {path}: {error.strerror}.{advice}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def name_as_text(name: str) -> str:
    """A name that came from the system. Its bytes are read as UTF-8 first, whatever the locale."""
    data = os.fsencode(name)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return name if name.isprintable() else data.decode("cp1252", errors="replace")


def whole_name(name: str) -> str:
    """As `name_as_text`, but it keeps the bytes that are not UTF-8, so `as_utf8` undoes it."""
    return os.fsencode(name).decode(errors="surrogateescape")


def as_stored(path: Path | str) -> str:
    """A path as text that JSON can hold, and from which `from_stored` finds the file again."""
    return whole_name(str(path)).translate(_STAND_INS)


def from_stored(text: str) -> str:
    return as_utf8(text.translate({stand_in: byte for byte, stand_in in _STAND_INS.items()}))


def as_utf8(text: str) -> str:
    """A path or an argument that reaches the system in UTF-8, as bots expect, in any locale."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def plain_file_name(title: str) -> str:
    # Not pathvalidate, which keeps what a shell would act on, such as `$`, `;` and a leading `-`.
    cut = title.encode(errors="replace")[:_MOST_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"[^\w ()'+,.=@-]", "_", cut).strip(". ").lstrip("-") or "_"


def distinct_file_names(titles: Mapping[_Key, str]) -> dict[_Key, str]:
    """For each, a name that any system takes, and that no other has in any letter case."""
    names, taken = {}, set()
    for key, title in titles.items():
        plain = plain_file_name(title)
        name, number = "_" * bool(_DEVICE.fullmatch(plain)) + plain, 1
        while name.casefold() in taken:
            name = f"{plain}-{(number := number + 1)}"
        taken.add(name.casefold())
        names[key] = name
    return names


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "botbout", name)
