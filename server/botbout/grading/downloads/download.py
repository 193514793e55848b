"""A class's download, as its students. Each one's files are read only when they are packed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from botbout.bots.detection.given_code import Starters
from botbout.bots.detection.sources import Sources
from botbout.bots.errors import BotError, rejecting
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import Bundle, find_manifest, may_name_a_bot, rejecting_unreadable
from botbout.bots.packing.files import MIB, Room
from botbout.errors import InputError
from botbout.grading.downloads.gradescope import METADATA
from botbout.grading.downloads.items import Item, open_item
from botbout.grading.downloads.latest import pack_latest
from botbout.grading.downloads.plain import (
    are_separate_bots,
    is_loose_paperwork,
    is_one_project,
    plainly_filed,
)
from botbout.grading.downloads.systems import (
    CLONES,
    OF_CLONES,
    SYSTEMS,
    Filed,
    Reader,
    renamed_clones,
)
from botbout.model.grades import student_title
from botbout.model.terms import Terms
from botbout.support.clutter import TOOL_SIGNS
from botbout.support.files import DATABASE_FILE
from botbout.support.text import counted

MOST_STUDENTS, LARGEST_GIB = 2000, 10


class Submission:
    """What one student handed in."""

    def __init__(self, download: "Download", filed: Sequence[Filed]) -> None:
        self.download, self._filed = download, filed
        self.id = filed[0].student_id
        names = filter(None, (each.name.strip() for each in filed))
        # An editor's .NAME.swp beside a student's file must not rename them.
        self.name = min(names, key=lambda name: name.startswith("."), default=self.id)
        self.late = any(each.late for each in filed)
        self.submitters = filed[0].submitters
        self.rival_ids = sorted({each.rival_id for each in filed if each.rival_id})
        self.feedback_name = next((e.feedback_name for e in filed[::-1] if e.feedback_name), "")
        self.label = self.name  # the bot's name, which has the id too if there is a namesake

    @rejecting()
    def pack(self, *, is_in_league: bool = False) -> Bundle:
        """In a league, bot.toml names the bot, unless a learning system says whose it is."""
        download = self.download
        with rejecting_unreadable(download.path):
            bundle = pack_latest(self._filed, Room(download.terms.bot_mb), download.starters)
        name = self.label
        if is_in_league and not download.system:
            manifest = find_manifest(read_archive(bundle.data))
            name = (manifest and manifest.name) or name
        return replace(download.starters.with_own_entry(bundle), name=name)

    @property
    def zipped_bytes(self) -> int:
        return sum(each.item.zipped_bytes for each in self._filed)


class Download:
    """The students in a zip or a folder. `system` is empty for a plain one."""

    def __init__(
        self, path: Path, system: str, filed: Iterable[Filed], terms: Terms, starters: Starters
    ) -> None:
        self.path, self.system, self.terms, self.starters = path, system, terms, starters
        by_student = defaultdict(list)
        for each in filed:
            by_student[each.student_id].append(each)
        self.students = [Submission(self, theirs) for theirs in by_student.values()]
        self.students.sort(key=lambda each: (each.name.casefold(), each.id))
        names = Counter(each.name.casefold() for each in self.students)
        for student in self.students:
            if names[student.name.casefold()] > 1:
                student.label = student_title(student.name, student.id)
        self._check_size()

    def __str__(self) -> str:
        count = len(self.students)
        if self.system:
            return f"{self.system}: {counted(count, 'student')}"
        return f"A {'folder' if os.path.isdir(self.path) else 'zip'} of {counted(count, 'bot')}"

    def _check_size(self) -> None:
        if len(self.students) > MOST_STUDENTS:
            raise InputError(f"{self}, and the limit is {MOST_STUDENTS:,}. Give it in parts.")
        # No more than their own limit is ever unpacked for a student, so no one can tip this.
        room = Room(self.terms.bot_mb).unpacked
        size = sum(min(each.zipped_bytes, room) for each in self.students) / (1024 * MIB)
        if size > LARGEST_GIB:
            raise InputError(
                f"{self.path.name} would unpack to {size:.1f} GiB, and the limit for a download "
                f"is {LARGEST_GIB} GiB. Give it in parts."
            )


def open_download(
    path: Path, terms: Terms, starters: Starters, *, is_plain: bool | None
) -> Download | None:
    """The class in this zip or folder, or None if it holds none.

    A learning system's download is known by its names. `is_plain` says whether anything else is a
    class too: `grade` says yes, a league's folder says no, and with None its files decide.
    """
    if not (os.path.isdir(path) or (os.path.isfile(path) and path.suffix.lower() == ".zip")):
        return None
    try:
        folder = open_item(path)
    except BotError as error:
        if is_plain:
            raise InputError(f"Can't open {path}. {error}") from None
        return None
    readers = [*SYSTEMS.items(), *([] if is_plain is False else [(CLONES, renamed_clones)])]
    while True:
        children = folder.children()
        items = [item for item in children if _may_be_work(item)]
        may_be_a_bot = is_one_project(children, terms.main)
        system, filed = _recognise(readers, children, items, folder.name)
        if filed and (is_plain or not (system in OF_CLONES and may_be_a_bot)):
            taken = {each.item for each in filed}
            # Such as a late bot that the teacher put there.
            strays = [item for item in items if item not in taken and not is_loose_paperwork(item)]
            return Download(path, system, [*filed, *plainly_filed(strays)], terms, starters)
        inner = [item for item in items if not is_loose_paperwork(item)]
        if len(inner) != 1 or not inner[0].is_folder or may_be_a_bot:
            break
        folder = inner[0]
    if (is_plain and may_be_a_bot) or (is_plain is None and not may_be_a_bot):
        is_plain = are_separate_bots(items, Room(terms.bot_mb), starters)
    return Download(path, "", plainly_filed(items), terms, starters) if is_plain else None


def _recognise(
    readers: Iterable[tuple[str, Reader]],
    children: Sequence[Item],
    items: Sequence[Item],
    folder: str,
) -> tuple[str, list[Filed]]:
    """The system that accounts for at least half. A student's file may have any name at all."""
    # macOS leaves ._NAME beside NAME. Any other name with a dot in front may be a student's.
    shadows = {f"._{item.name}" for item in children}
    visible = [item for item in children if item.name not in shadows]
    for system, read in readers:
        filed = list(read(visible, folder))
        taken = {each.item for each in filed}
        if len(filed) >= max(
            1, sum(not (each in taken or is_loose_paperwork(each)) for each in items)
        ):
            return system, filed
    return "", []


def _may_be_work(item: Item) -> bool:
    """Whether it may be a student's, and is not the teacher's venv or an earlier run's results."""
    if not may_name_a_bot(item.name) or item.name == METADATA:
        return False
    names = {child.name for child in item.children()} if item.is_folder else set()
    has_source = "src" in names or Sources(dict.fromkeys(names, b"")).own
    return bool(has_source) or names.isdisjoint((*TOOL_SIGNS, DATABASE_FILE))
