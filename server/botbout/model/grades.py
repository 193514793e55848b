"""What `botbout grade` found. `--json` prints these structs."""

from typing import Literal

from msgspec import Struct

Status = Literal["ok", "warning", "forfeits", "starter", "rejected", "not run"]


def student_title(name: str, student_id: str) -> str:
    """It tells namesakes apart."""
    return name if name == student_id else f"{name} ({student_id})"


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
    similar_to: list[Likeness] = []

    @property
    def title(self) -> str:
        return student_title(self.student, self.student_id)


class Moved(Struct, frozen=True):
    """A score that differs from the last grading's."""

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
