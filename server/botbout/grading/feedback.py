"""A student's own page. It is one file, and holds nothing of any other student."""

from base64 import b64encode
from functools import cache
from typing import NamedTuple, Self

from msgspec.structs import replace

from botbout.games.registry import load_game, title_of
from botbout.grading.records import Place, Record
from botbout.model.checks import Step
from botbout.model.grades import Grade
from botbout.model.records import MatchRecord, SeatResult
from botbout.model.terms import Terms
from botbout.report.environment import STATIC, make_environment
from botbout.report.forfeits import explain_forfeit
from botbout.report.matches import MatchData, match_data
from botbout.store.details import Detail
from botbout.tournament.legend import points_meaning

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class OwnMatch(NamedTuple):
    """A match, and the seat that the student had in it."""

    match: MatchRecord
    detail: Detail
    seat: int

    @classmethod
    def for_its_author(cls, match: MatchRecord, detail: Detail, seat: int) -> Self:
        """Without the advice that is for the teacher."""
        seats = [
            replace(each, fault=each.fault and replace(each.fault, hint=each.fault.author_hint))
            for each in match.seats
        ]
        return cls(replace(match, seats=seats), detail, seat)

    @property
    def own(self) -> SeatResult:
        return replace(self.match.seats[self.seat], log=self.detail.logs[self.seat])

    @property
    def opponent(self) -> str:
        return self.match.seats[self.seat - 1].bot


class Forfeit(NamedTuple):
    """The end of a match that counts, as its student may see it."""

    seat: SeatResult  # with none of the bot's own text
    opponent: str


class Feedback(NamedTuple):
    """All that one student is told."""

    grade: Grade
    problem: str  # in place of the grade's, which may quote a match that counts
    steps: list[Step]
    forfeit: Forfeit | None  # their first that counted
    shown: OwnMatch | None  # one that does not count
    record: Record | None  # None if nothing played


class FeedbackPages:
    """Renders the pages of one grading."""

    def __init__(self, terms: Terms, points: float | None) -> None:
        self._points = points
        self._terms, self._game = terms, load_game(terms.game_ref)
        self._template = make_environment().get_template("report/feedback.html")

    def render(self, feedback: Feedback) -> str:
        grade, problem, steps, forfeit, shown, record = feedback
        return self._template.render(
            grade=replace(grade, problem=problem, similar_to=[]),
            points=self._points,
            steps=steps,
            record=record,
            seats=self._terms.seats,
            places=self._places(record) if record else [],
            points_meaning=points_meaning(self._terms.seats),
            forfeit=forfeit,
            explained=forfeit and explain_forfeit(forfeit.seat, self._terms.limits),
            shown=shown,
            match=shown and self._match_data(shown),
            game_title=title_of(self._terms.game_name, self._game),
            asset=as_data_url,
            home="#",
        )

    def _places(self, record: Record) -> list[Place]:
        """Each place, and those shared ones that they had, best first. With two seats, none."""
        if (seats := self._terms.seats) <= 2:
            return []
        alone = {Place(place, place) for place in range(1, seats + 1)}
        had = {place for _, place in record.places}
        return sorted(alone | had, key=lambda place: (sum(place), place))

    def _match_data(self, shown: OwnMatch) -> MatchData:
        """With no seed, against which a guess at the grading's could be tested."""
        match, detail, seat = shown
        data = match_data(
            match,
            detail.replay,
            self._game,
            self._terms.limits,
            evidence=[seat],
            logs=detail.logs,
            logs_by_round=detail.logs_by_round(),
        )
        return replace(data, seed="")


@cache
def as_data_url(name: str) -> str:
    data = (STATIC / name).read_bytes()
    if name.endswith(".css"):
        data = data.replace(b"url(icon.svg)", f"url({as_data_url('icon.svg')})".encode())
    return f"data:{_TYPES[name.rpartition('.')[2]]};charset=utf-8;base64,{b64encode(data).decode()}"
