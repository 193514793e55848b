"""What `botbout grade` found. `--json` prints these structs."""

from typing import Literal

from msgspec import Struct

Status = Literal[
    "ok", "warning", "forfeits", "starter", "rejected", "not run", "missing", "unclear"
]


def student_title(name: str, student_id: str) -> str:
    """It tells namesakes apart."""
    return name if name == student_id else f"{name} ({student_id})"


def rounded(value: float, decimals: int) -> float:
    """A half is rounded up, as in a spreadsheet, also where a float is a hair below it."""
    return round(value + 1e-8, decimals)


class Against(Struct, frozen=True):
    """A student's results against one baseline."""

    baseline: str
    score: float
    margin: float
    wins: int
    draws: int
    losses: int
    forfeits: int


class Likeness(Struct, frozen=True):
    """Another student whose bot is like this one."""

    student_id: str
    same: Literal["source", "moves"]


class Alike(Struct, frozen=True):
    """Bots that are all like each other."""

    same: Literal["source", "moves"]
    works: list[str]  # their ids in the download


class Adjustment(Struct, frozen=True, omit_defaults=True):
    """The teacher's word on one mark. It has a mark or a factor."""

    reason: str
    mark: float | None = None
    factor: float | None = None

    def __str__(self) -> str:
        if self.factor == 1:
            return self.reason
        what = f"set to {self.mark:g}" if self.factor is None else f"multiplied by {self.factor:g}"
        return f"{what}: {self.reason}" if self.reason else what


class Person(Struct, frozen=True, omit_defaults=True):
    """Someone who is to get a mark, or else a piece of work whose author is not known."""

    id: str
    name: str
    work: str = ""  # its id in the download. Empty if they have none
    group: str = ""
    doubt: str = ""  # why the work earns no mark
    adjustment: Adjustment | None = None


class MarkOptions(Struct, frozen=True, omit_defaults=True):
    """The flags of `grade` that turn scores into marks."""

    gradebook: str | None = None
    column: str | None = None
    points: float | None = None
    groups: str | None = None
    adjustments: str | None = None


class ClassList(Struct, frozen=True):
    """Who gets the mark of which work."""

    people: list[Person]
    points: float | None = None  # the full mark. With None, a mark is a share, as a score is
    options: MarkOptions = MarkOptions()

    def share(self, person: Person, score: float | None) -> float | None:
        """What part of the full mark they get, if their work has this score."""
        adjustment = person.adjustment
        if adjustment and adjustment.mark is not None:
            return adjustment.mark / (self.points or 1)
        if score is None or person.doubt:
            return None
        return (
            min(1, score * adjustment.factor)
            if adjustment and adjustment.factor is not None
            else score
        )

    def mark(self, share: float | None) -> float | None:
        if share is None:
            return None
        if self.points:
            return min(self.points, rounded(share * self.points, 2))
        return rounded(share, 3)


class Grade(Struct, frozen=True, kw_only=True):
    """One student's row."""

    student_id: str
    student: str
    late: bool
    status: Status
    score: float | None = 0  # the share of the points. None if this machine could not run it
    margin: float = 0  # half the width of its 95% interval
    against: list[Against] = []  # empty if nothing played
    problem: str = ""
    similar_to: list[Likeness] = []  # the first few. `Gradebook.alike` has all
    work: str = ""  # its id in the download
    group: str = ""
    mark: float | None = None
    adjustment: Adjustment | None = None

    @property
    def title(self) -> str:
        return student_title(self.student, self.student_id)

    @property
    def remark(self) -> str:
        """The adjustment as the student reads it: only its reason, if it changed no mark."""
        if not self.adjustment:
            return ""
        if self.mark is None or self.adjustment.factor == 1:
            return self.adjustment.reason
        return f"Your mark was {self.adjustment}"


class Moved(Struct, frozen=True):
    """A mark that differs from the student's last. Each is in its own grading's points."""

    student_id: str
    before: float | None
    score: float | None


class Gradebook(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A whole class's grades."""

    tournament: int
    game: str
    seed: str
    baselines: list[str]
    grades: list[Grade]
    pot: float = 0  # in a game played for score, the mean gain that earns a score of 1
    moved: list[Moved] | None = None  # None in a first grading
    points: float | None = None  # the full mark
    alike: list[Alike] = []
    notes: dict[str, list[str]] = {}  # what the teacher should know, with the ids of whom
