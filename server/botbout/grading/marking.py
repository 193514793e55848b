"""From a finished grading to each student's grade, and what their feedback shows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from botbout.admission.check import checked, logged_warning, skipped_statements
from botbout.bots import BotError, MissingRuntime, describe
from botbout.bots.description import Description
from botbout.grading.fault_lines import FaultLines
from botbout.grading.feedback import Feedback, Forfeit, OwnMatch
from botbout.grading.likeness import OwnCode, alike_bots, is_varied_play, likenesses, source_to_show
from botbout.grading.records import DECIMALS, Record, read_records
from botbout.grading.uncounted import UncountedMatches, as_told
from botbout.model.grades import Grade, Status
from botbout.model.plan import Student
from botbout.model.problems import Problem
from botbout.model.records import SeatResult
from botbout.ranking.shares import margin_of
from botbout.runners import Runner
from botbout.store import Store, StoredTournament
from botbout.support.notices import notify
from botbout.support.text import counted, one_line

_CHECKED_MATCHES = 3
_STARTER = "It is a starter or a sample, with no change of its own."


class Marking:
    """A class's results. Going through `feedback` reads one student's matches at a time."""

    def __init__(
        self,
        store: Store,
        tournament: StoredTournament,
        admissions: Sequence[Sequence[str | Problem] | BotError],
        code: OwnCode,
    ) -> None:
        """`admissions` has each student's warnings or rejection, in the plan's order."""
        self._store, self.tournament, self._terms = store, tournament, tournament.plan.terms
        plan = tournament.plan
        self.baselines = [each.bot.name for each in plan.bots[-plan.baselines :]]
        rotations = plan.terms.seats if plan.terms.dealt else 1
        self._matches_each = plan.repeats * plan.baselines * rotations
        self._admissions = admissions
        self._records, forfeits = read_records(store, tournament)
        for baseline, count in forfeits.items():
            notify(
                f"Warning: the baseline {one_line(plan.bots[baseline].bot.name)} forfeited "
                f"{counted(count, 'match', 'matches')}, which counted for the students."
            )
        self._unchanged = code.unchanged
        self._numbers = {each.id: number for number, each in enumerate(plan.students)}
        by_name = sorted(plan.students, key=lambda each: (each.name.casefold(), each.id))
        self._by_name = [self._numbers[each.id] for each in by_name]
        moves = {plan.students[number].id: each.moves for number, each in enumerate(self._records)}
        alike = alike_bots(code.shapes, moves, self._plays_variedly)
        self._likenesses = likenesses(alike)
        same_source = [each.works for each in alike if each.same == "source"]
        self.alike = [e for e in alike if e.same == "source" or e.works not in same_source]
        self._uncounted = UncountedMatches()
        self._fault_lines = FaultLines()

    async def play_for_feedback(self, runner: Runner) -> None:
        """Plays each student once more, at a table where they forfeited or else did worst."""
        numbers = (each.first_forfeit or each.to_show[1] for each in self._records)
        tables = [self._store.match(self.tournament.id, each)[0].table for each in numbers]
        await self._uncounted.play(runner, self.tournament.plan, tables)
        bots = [each.bot for each in self.tournament.plan.bots]
        await self._fault_lines.find(runner, self._terms, bots, tables, self._first_forfeit)

    def grades(self) -> list[Grade]:
        return [self._judged(number, self._seats_to_check(number)) for number in self._by_name]

    def source_of(self, work: str) -> str:
        digest = self.tournament.plan.students[self._numbers[work]].digest
        return source_to_show(self._store.bundle(digest), self._terms.game_name)

    def feedback(self) -> Iterator[Feedback]:
        for number in self._by_name:
            student, admission = self.tournament.plan.students[number], self._admissions[number]
            record = None if isinstance(admission, BotError) else self._records[number]
            forfeit = self._first_forfeit(number) if record else None
            shown = self._uncounted.of(number)
            seats = [as_told(each, shown) for each in self._seats_to_check(number)]
            grade, found = self._judged(number, seats), self._described(student)
            opening_rounds = forfeit.detail.replay.opening_rounds if forfeit else 0
            check = checked(student.bot, self._terms, found, admission, seats, opening_rounds)
            told = Forfeit(seats[-1], forfeit.opponent) if forfeit else None
            yield Feedback(grade, grade.problem, check.steps, told, shown, record)

    def _judged(self, number: int, seats: Sequence[SeatResult]) -> Grade:
        student, admission = self.tournament.plan.students[number], self._admissions[number]
        if isinstance(admission, BotError):
            return self._unscored(student, admission)
        return self._scored(student, self._records[number], admission, seats)

    def _scored(
        self,
        student: Student,
        record: Record,
        warnings: Sequence[str | Problem],
        seats: Sequence[SeatResult],
    ) -> Grade:
        against = record.against(self.baselines)
        problems = [each if isinstance(each, str) else each.cause for each in warnings]
        is_in_doubt = any(isinstance(each, Problem) and each.file for each in warnings)
        status: Status = "warning" if is_in_doubt else "ok"
        if logged := list(filter(None, (skipped_statements(seats), logged_warning(seats)))):
            status = "warning"
            problems[:0] = logged
        if seats and (fault := seats[-1].fault):
            forfeits = sum(each.forfeits for each in against)
            played = sum(each.wins + each.draws + each.losses for each in against)
            when = f"in round {fault.round}" if fault.round else "at the start"
            status, cause = "forfeits", fault.message
            if fault.line and f"line {fault.line}" not in cause:
                cause += f", in {fault.file}, line {fault.line}"
            problems.insert(
                0,
                f"It forfeited {forfeits} of {counted(played, 'match', 'matches')}, first {when} "
                f"({fault.kind}){cause and ': '}{cause}.",
            )
            if left := self._matches_each - played:
                problems.insert(
                    0,
                    f"It was stopped after {forfeits} forfeits in a row, so its other "
                    f"{counted(left, 'match was', 'matches were')} not played.",
                )
        if student.id in self._unchanged:
            status = "starter"
            problems.insert(0, _STARTER)
        return replace(
            self._grade(student, status, problems),
            score=record.score,
            margin=round(margin_of(record.shares), DECIMALS),
            against=against,
        )

    def _unscored(self, student: Student, error: BotError) -> Grade:
        cause = error.problem.cause.split("\n")[0]
        if isinstance(error, MissingRuntime):
            return replace(self._grade(student, "not run", [cause]), score=None)
        if student.id in self._unchanged:
            return self._grade(student, "starter", [_STARTER, cause])
        return self._grade(student, "rejected", [cause])

    def _grade(self, student: Student, status: Status, problems: Sequence[str]) -> Grade:
        return Grade(
            student_id=student.id,
            student=student.name,
            late=student.late,
            status=status,
            problem=" ".join(problems),
            similar_to=self._likenesses.get(student.id, []),
        )

    def _seats_to_check(self, student: int) -> list[SeatResult]:
        """The check's steps are judged on the graded matches, so that the two can't disagree."""
        if isinstance(self._admissions[student], BotError):
            return []
        numbers = self._records[student].first_matches[:_CHECKED_MATCHES]
        seats = (self._match(number, student).own for number in numbers)
        forfeit = self._first_forfeit(student)
        return [seat for seat in seats if not seat.fault] + ([forfeit.own] if forfeit else [])

    def _first_forfeit(self, student: int) -> OwnMatch | None:
        if number := self._records[student].first_forfeit:
            return self._fault_lines.added_to(self._match(number, student), student)
        return None

    def _match(self, number: int, student: int) -> OwnMatch:
        match, detail = self._store.match(self.tournament.id, number)
        return OwnMatch(match, detail, match.table.index(student))

    def _described(self, student: Student) -> Description | None:
        with suppress(BotError):
            if student.digest:
                data = self._store.bundle(student.digest)
                return describe(data, self._terms.game_name, is_text=self._terms.is_text)
        return None

    def _plays_variedly(self, student_id: str) -> bool:
        student = self._numbers[student_id]
        matches = (self._match(each, student) for each in self._records[student].first_matches)
        return is_varied_play(self._terms, ((each.detail.replay, each.seat) for each in matches))
