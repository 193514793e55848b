"""Of all that a student handed in at different times, the one submission that counts."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from botbout.bots.detection.entry import some_of
from botbout.bots.detection.given_code import Starters
from botbout.bots.errors import BotError
from botbout.bots.packing.bundle import Bundle
from botbout.bots.packing.files import Entry, Room, without_clutter
from botbout.grading.downloads.systems import Filed
from botbout.grading.downloads.work import is_paperwork, may_hold_code, pack_work
from botbout.model.problems import Problem


def pack_latest(filed: Sequence[Filed], room: Room, starters: Starters) -> Bundle:
    """Packs the latest submission that holds code. It takes nothing from any other."""
    newest_first = _newest_first(filed)
    with_code = (each for each in newest_first if may_hold_code(_entries(each), room))
    chosen = next(with_code, newest_first[0])
    bundle = pack_work(_entries(chosen), room, starters)
    warnings = bundle.warnings
    if chosen is not newest_first[0]:
        warnings += ("The last submission has no code, so an earlier one plays.",)
    earlier = [each for older in newest_first[newest_first.index(chosen) + 1 :] for each in older]
    if lacking := sorted(_code_paths(earlier) - _code_paths(chosen)):
        cause = f"Only the latest code plays, and it lacks the earlier {some_of(lacking)}."
        warnings += (Problem(cause, file=posixpath.basename(lacking[0])),)
    return replace(bundle, warnings=warnings)


def _newest_first(filed: Sequence[Filed]) -> list[list[Filed]]:
    times = {each.item.name.removesuffix(each.file or "") for each in filed}
    if len(times) > 1 and any(each.moment is None for each in filed):
        raise BotError(
            "It was handed in more than once, and botbout can't read the dates. Delete all but "
            "the latest from the download."
        )
    by_moment = defaultdict(list)
    for each in filed:
        if each.file is not None:
            by_moment[each.moment or ()].append(each)
    if not by_moment:
        raise BotError("It holds no file, but perhaps text or a link. Hand in the bot's source.")
    return [by_moment[moment] for moment in sorted(by_moment, reverse=True)]


def _code_paths(submission: Sequence[Filed]) -> set[str]:
    with suppress(BotError, OSError):  # a submission that doesn't count can't reject a student
        paths = (each.path for each in without_clutter(_entries(submission)))
        return {path for path in paths if not is_paperwork(path)}
    return set()


def _entries(submission: Sequence[Filed]) -> Iterator[Entry]:
    for each in submission:
        for entry in each.item.entries():
            inside = entry.path if each.item.is_folder else ""
            yield entry._replace(path="/".join(filter(None, (each.file, inside))))
