"""A folder or a zip in which each file, folder or archive is one student's bot."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from botbout.bots.detection.detect import holds_a_bot
from botbout.bots.detection.entry import defines_a_bot, has_main_name, not_imported
from botbout.bots.detection.given_code import Starters
from botbout.bots.detection.sources import Sources
from botbout.bots.errors import BotError, rejecting
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import ARCHIVE_SUFFIX, distinct_names, file_stem, is_manifest
from botbout.bots.packing.files import Room
from botbout.bots.packing.notebooks import is_notebook
from botbout.grading.downloads.items import Item
from botbout.grading.downloads.systems import Filed
from botbout.grading.downloads.work import is_essay, is_paperwork, pack_work

_OF_ONE_PROJECT = re.compile(
    r"src|makefile|cmakelists\.txt|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?",
    re.IGNORECASE,
)
_FEWEST_BOTS, _MOST_LOOKED_AT = 3, 12


def plainly_filed(items: Sequence[Item]) -> Iterator[Filed]:
    """Each goes by its name. ada_report.pdf goes with ada.py, and bo.pdf alone is Bo's work."""
    work = [item for item in items if not is_loose_paperwork(item)]
    names = distinct_names([_stem(item) for item in work])
    for item, name in zip(work, names, strict=True):
        yield Filed(item, name, "", "" if item.is_folder else item.name)
    for item in filter(is_loose_paperwork, items):
        stem = _stem(item)
        owners = [name for name in names if re.match(rf"{re.escape(name)}([\W_]|$)", stem)]
        if owners or is_essay(item.name) or Sources({stem: b""}).own:  # as Notepad's bot.py.txt
            yield Filed(item, max(owners, key=len, default=stem), "", item.name)


def is_loose_paperwork(item: Item) -> bool:
    return not item.is_folder and is_paperwork(item.name)


def is_one_project(children: Sequence[Item], main: str) -> bool:
    return any(
        _OF_ONE_PROJECT.fullmatch(item.name)
        or is_manifest(item.name)
        or (item.name == "package.json" and '"main"' in item.text())
        or (not item.is_folder and (has_main_name(item.name) or item.name.lower() == main.lower()))
        for item in children
    )


def are_separate_bots(items: Sequence[Item], room: Room, starters: Starters) -> bool:
    """Whether most of them, and three at least, could each play without the others."""
    looked_at = [item for item in items if not is_paperwork(item.name)][:_MOST_LOOKED_AT]
    archives = [item for item in looked_at if ARCHIVE_SUFFIX.search(item.name)]
    if len(archives) == len(looked_at) > 1:
        return True
    if len(looked_at) < _FEWEST_BOTS:
        return False
    # A notebook may be broken, or too large for `text`, and must not stop the others.
    projects = [e for e in looked_at if e.is_folder or e in archives or is_notebook(e.name)]
    files = Sources({item.name: item.text().encode() for item in looked_at if item not in projects})
    bots = len(not_imported([path for path in files.own if defines_a_bot(path, files)], files))
    bots += sum(_is_a_bot(item, room, starters) for item in projects)
    return bots >= _FEWEST_BOTS and 2 * bots >= len(looked_at)


def _is_a_bot(item: Item, room: Room, starters: Starters) -> bool:
    with suppress(BotError, OSError), rejecting():
        return holds_a_bot(read_archive(pack_work(item.entries(), room, starters).data))
    return False


def _stem(item: Item) -> str:
    return item.name if item.is_folder else file_stem(item.name)
