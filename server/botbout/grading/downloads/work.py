"""One student's files as a bot: without the essays, and with their archive opened."""

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from botbout.bots.detection.detect import holds_a_bot, within_bounds
from botbout.bots.detection.entry import some_of
from botbout.bots.detection.given_code import Starters
from botbout.bots.detection.sources import Sources, is_supporting
from botbout.bots.errors import BotError
from botbout.bots.packing.archives import archive_entries, read_archive
from botbout.bots.packing.bundle import (
    ARCHIVE_SUFFIX,
    Bundle,
    check_size,
    pack_files,
    pack_project,
    pack_upload,
)
from botbout.bots.packing.chosen_entry import names_its_entry
from botbout.bots.packing.files import Entry, Files, Room, without_clutter
from botbout.bots.packing.leftovers import made_by_tools

_ESSAY = re.compile(r"\.(pdf|docx?|odt|rtf|pages|pptx?|odp|mp4|mov|mkv|webm)$", re.IGNORECASE)
_NOTES = re.compile(r"\.(html?|csv|xlsx?|ods|txt|md|png|jpe?g)$", re.IGNORECASE)
_MOST_ARCHIVES = 4


def is_essay(path: str) -> bool:
    return _ESSAY.search(path) is not None


def is_paperwork(path: str) -> bool:
    """Whether it is an essay, notes or data: no bot, though a bot may read it."""
    return is_essay(path) or _NOTES.search(path) is not None


def may_hold_code(entries: Iterable[Entry], room: Room) -> bool:
    return any(
        _has_source(each, room) if _is_archive(each) else not is_paperwork(each.path)
        for each in without_clutter(entries)
    )


def pack_work(entries: Iterable[Entry], room: Room, starters: Starters) -> Bundle:
    every = {entry.path: entry for entry in without_clutter(entries)}
    work = [entry for path, entry in every.items() if not is_essay(path)]
    if not work:
        held = f"only {some_of(list(every))}" if every else "no files"
        raise BotError(f"It holds {held}. Hand in the bot's source.")
    made = made_by_tools(every)
    archives = [each for each in work if _is_archive(each) and each.path not in made]
    if len(work) == 1 and not archives and work[0].link is None:
        check_size(work[0].path, work[0].size, room)
        return pack_upload(work[0].path, work[0].read(), room)
    if not archives:
        return pack_project("", work, room)
    loose = [each for each in work if each not in archives]
    beside = _files(loose, room) if loose else {}
    if _holds_own_bot(beside, starters):  # an archive is then its data, or an older version
        unopened = some_of([each.path for each in archives])
        warning = f"The bot is taken to be the code beside {unopened}, which was not opened."
        return replace(pack_project("", work, room), warnings=(warning,))
    return pack_files("", beside | _the_one_with_source(archives, room), room)


def _is_archive(entry: Entry) -> bool:
    is_named_so = ARCHIVE_SUFFIX.search(entry.path) is not None
    return is_named_so and entry.link is None and not is_supporting(entry.path)


def _files(entries: Iterable[Entry], room: Room) -> Files:
    return read_archive(pack_project("", entries, room).data)


def _holds_own_bot(files: Files, starters: Starters) -> bool:
    sources = Sources(files)
    with suppress(BotError):
        if names_its_entry(files) and sources.own:
            return True
    given = starters.unchanged_in(within_bounds(sources))
    return holds_a_bot({path: data for path, data in files.items() if path not in given})


def _the_one_with_source(archives: list[Entry], room: Room) -> Files:
    if len(archives) == 1:
        return _opened(archives[0], room)
    paths = [each.path for each in archives]
    if len(archives) <= _MOST_ARCHIVES:
        with_source = [each for each in archives if _has_source(each, room)]
        if len(with_source) == 1:
            return _opened(with_source[0], room)
    raise BotError(f"It is not clear which archive is the bot: {some_of(paths)}. Hand in one.")


def _has_source(archive: Entry, room: Room) -> bool:
    """Whether an archive holds more than paperwork. One that can't be read is taken to."""
    with suppress(BotError):
        room.check_packed(archive.size)
        with archive_entries(archive.read(), room) as entries:
            return not all(is_paperwork(each.path) for each in without_clutter(entries))
    return True


def _opened(archive: Entry, room: Room) -> Files:
    room.check_packed(archive.size)
    with archive_entries(archive.read(), room) as entries:
        return _files((each for each in entries if not is_essay(each.path)), room)
