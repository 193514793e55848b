"""How each learning system names a student's files. Each has a function, and an entry in SYSTEMS.

A student chooses the end of a name, so each pattern takes the first id that it finds.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from botbout.grading.directory import Listed
from botbout.grading.downloads.gradescope import submitters_by_folder
from botbout.grading.downloads.items import Item
from botbout.support.files import plain_file_name
from botbout.support.text import listed

Moment = tuple[int, ...]
_FEEDBACK_PAGE = "botbout-feedback.html"


class Filed(NamedTuple):
    """Whose an item is."""

    item: Item
    student_id: str
    name: str  # empty if this item does not say
    file: str | None  # its own name, "" for a folder of files, or None if it is not their work
    moment: Moment | None = ()  # when it was handed in. None if that can't be read
    late: bool = False
    submitters: tuple[Listed, ...] = ()  # if the system says who they are
    feedback_name: str = ""  # the name by which the system would take a page of feedback for it
    rival_id: str = ""  # whose it is, if `student_id` is only the end of a group's name


Reader = Callable[[Sequence[Item], str], Iterator[Filed]]
"""Takes what a folder holds and the folder's name, and says whose each item is."""

# The number is a participant's or a group's. Those who are in no group share a folder without one.
_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assign(submission|feedback)_([a-z]+)(?:_(.*))?", re.DOTALL)


def _moodle(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    for item in items:
        if (found := _MOODLE.fullmatch(item.name)) and (found[1] or found[2]):
            name, number, side, plugin, file = found.groups("")
            is_work = (side, plugin) == ("submission", "file")
            # Moodle splits it at each _, and takes the second part for the number.
            start = f"{plain_file_name(name).replace('_', ' ')}_{number}"
            back = number and f"{start}_assignsubmission_file_/{_FEEDBACK_PAGE}"
            yield Filed(item, number or name, name, file if is_work else None, feedback_name=back)


_CANVAS = re.compile(
    r"(?:(?P<name>[^A-Z]*?)[_-])??(?P<late>LATE_|late_)?"
    r"(?!\d\d?_\d{3,}_[1-9]\d{2,}_)"  # a small number before two more ends a name, as in team_7
    r"(?P<id>[1-9]\d*|anon_[A-Za-z0-9]+)_"
    r"(?:(?:question_\d+_)?(?P<upload>[1-9]\d{2,})_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
# Canvas numbers the uploads of one name, and from the ninth on gives each a UUID.
_RESUBMISSION = re.compile(
    r"(-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,2})+(?=(\.[A-Za-z]\w*)*(\.\w+)?$)"
)


def _canvas(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    by_student = defaultdict(list)
    for item in items:
        if found := _CANVAS.fullmatch(item.name):
            by_student[found["id"]].append((item, found))
    # Numbers in bots' names can look alike: mcts_10_100_a.py, or ada_2026_101_bot.py.
    names = [{found["name"] for _, found in uploads} for uploads in by_student.values()]
    is_one_name = len(names) > 1 and all(each == names[0] != {None} for each in names)
    if not is_one_name and sum(len(each) > 1 for each in names) * 2 < len(names):
        for student, uploads in by_student.items():
            yield from _canvas_student(student, uploads)


def _canvas_student(student: str, uploads: list[tuple[Item, re.Match[str]]]) -> Iterator[Filed]:
    # Of two files that get one name back, the one that comes last counts.
    uploads.sort(key=lambda each: int(each[1]["upload"] or 0))
    is_in_doubt = len(uploads) > 1 and any(
        _RESUBMISSION.search(found["file"] or "") for _, found in uploads
    )
    text = "\n".join(item.text() for item, _ in uploads) if is_in_doubt else ""
    for item, found in uploads:
        file, is_late = found["file"], bool(found["late"])
        if file and file not in text:  # code may name net-1.json
            file = _RESUBMISSION.sub("", file)
        # A download has one submission of each student. Late files beside others are a second.
        filed = Filed(item, student, found["name"] or "", file, (is_late,), is_late)
        # Canvas takes the first two numbers for the user's and the upload's.
        start = student if student.startswith("anon_") else f"feedback_{student}"
        back = f"{start}_{found['upload']}_{_FEEDBACK_PAGE}" if found["upload"] else ""
        rival = found["upload"] if re.match(r"[1-9]\d{2,}_", found["file"] or "") else ""
        yield filed._replace(feedback_name=back, rival_id=rival)


# The word before the time is "attempt" in the course's language.
_BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)", re.DOTALL)
_RECEIPTS_NAME = re.compile(r"(.*?) ?\(([^()]+)\)")


def _blackboard(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    named = [(item, found) for item in items if (found := _BLACKBOARD.fullmatch(item.name))]
    people = {}
    originals: dict[str, str] = {}
    for item, found in named:
        if found[3] is None:
            values = [line.partition(":")[2].strip() for line in item.text().split("\n")]
            who = _RECEIPTS_NAME.fullmatch(values[0][:300])
            if who and found[1].endswith(f"_{who[2]}"):
                people[found[1]] = who[2], who[1]
            # Blackboard changes a name that is long or has odd letters, and notes both.
            own = item.name.removesuffix(".txt")
            originals |= {now: was for was, now in pairwise(values) if was and now.startswith(own)}
    # Both the assignment and the user name may hold a _, but all share the assignment.
    words = zip(*(found[1].split("_")[:-1] for _, found in named), strict=False)
    shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, words))
    for item, found in named:
        user = found[1].split("_", shared or -1)[-1]
        file = found[3] and originals.get(item.name, found[3])
        moment = tuple(map(int, found[2].split("-")))
        yield Filed(item, *people.get(found[1], (user, "")), file, moment)


_BRIGHTSPACE = re.compile(
    r"(\d+)-\d+ - (.+?) ?- ((?:(?! - ).){0,20}20\d\d(?:(?! - ).){3,25})(?: - (.+))?", re.DOTALL
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOMENT = re.compile(
    r"(?:(?P<month>[a-z]+)\.? (?P<day>\d\d?)|(?P<day2>\d\d?)\.? (?P<month2>[a-z]+)\.?),? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[ _:.h-]?(?P<minute>\d\d)(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?\((?P<copy>\d+)\))?"
)


def _brightspace(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    for item in items:
        if found := _BRIGHTSPACE.fullmatch(item.name):
            student, name, when, file = found.groups("")
            yield Filed(item, student, name, file, _moment(when))


def _moment(text: str) -> Moment | None:
    """Of "Mar 1, 2026 502 PM", or "1 March, 2026 1702"."""
    found = _MOMENT.fullmatch(" ".join(text.lower().split()))
    if not found or (month := (found["month"] or found["month2"])[:3]) not in _MONTHS:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    day = int(found["year"]), _MONTHS.index(month), int(found["day"] or found["day2"])
    return *day, hour, int(found["minute"]), int(found["copy"] or 0)


def _gradescope(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    by_folder = submitters_by_folder(items)
    counts = Counter(each.id for submitters in by_folder.values() for each in submitters)
    for item in items:
        if submitters := by_folder.get(item.name):
            is_alone = len(submitters) == counts[submitters[0].id] == 1
            student = submitters[0].id if is_alone else item.name
            name = listed([each.name for each in submitters])
            yield Filed(
                item, student, name, "" if item.is_folder else item.name, (), False, submitters
            )


def _classroom_50(items: Sequence[Item], folder: str) -> Iterator[Filed]:
    """The clones that `gh teacher download` made, in the folder that it named."""
    if found := re.fullmatch(r"(.+)_submissions_[\w-]+", folder):
        yield from _by_login(items, f"{found[1]}-")


def _github(items: Sequence[Item], folder: str) -> Iterator[Filed]:
    """The clones in a folder that `gh classroom` has named after the assignment."""
    if found := re.fullmatch(r"(.+)-submissions", folder):
        yield from _by_login(items, f"{found[1]}-")


def renamed_clones(items: Sequence[Item], _folder: str) -> Iterator[Filed]:
    """Clones in a folder of any name. It is not in SYSTEMS, since a league can look the same."""
    clones = [item for item in items if item.is_folder and _is_a_clone(item)]
    starts = Counter(
        item.name[: dash.end()] for item in clones for dash in re.finditer("-(?=.)", item.name)
    )
    assignment = max(starts, key=lambda start: (starts[start], len(start)), default="")
    if starts[assignment] > 1 and 2 * starts[assignment] > sum(item.is_folder for item in items):
        yield from _by_login(items, assignment)


def _is_a_clone(folder: Item) -> bool:
    return any(child.name in (".git", ".github") for child in folder.children())


def _by_login(items: Sequence[Item], assignment: str) -> Iterator[Filed]:
    for item in items:
        if item.is_folder and item.name.startswith(assignment) and item.name != assignment:
            yield Filed(item, item.name.removeprefix(assignment), "", "")


MOODLE, CANVAS, BLACKBOARD, BRIGHTSPACE = "Moodle", "Canvas", "Blackboard", "Brightspace"
CLASSROOM_50, GITHUB = "Classroom 50", "GitHub Classroom"
CLONES = f"{CLASSROOM_50} or {GITHUB}"
OF_CLONES = (CLASSROOM_50, GITHUB, CLONES)
SYSTEMS: dict[str, Reader] = {
    "Gradescope": _gradescope,
    MOODLE: _moodle,
    BLACKBOARD: _blackboard,
    BRIGHTSPACE: _brightspace,
    CANVAS: _canvas,
    CLASSROOM_50: _classroom_50,
    GITHUB: _github,
}
