"""A tournament's results, finished or not, as every output reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path

from botbout.model import summaries
from botbout.model.parameters import Source
from botbout.model.plan import PERSON, Plan
from botbout.model.summaries import summarise
from botbout.model.timing import Timing, timing_of
from botbout.pairing import Schedule, Tie
from botbout.pairing.unscheduled import UNSCHEDULED
from botbout.ranking import how_ordered, how_repetitive, how_sure, league_order, standings, who_won
from botbout.store import Store, StoredMatch, StoredTournament, open_database
from botbout.support.files import from_stored
from botbout.tournament.legend import Legend, legend_of
from botbout.tournament.progress import Progress, read_progress
from botbout.tournament.rematch import match_command


class Results:
    """The standings and the matches of a stored tournament."""

    def __init__(self, progress: Progress) -> None:
        self.store, self.tournament = progress.store, progress.tournament
        self.plan, self.tally = progress.tournament.plan, progress.tally
        self.names = [bot.bot.name for bot in self.plan.bots]
        self.format = type(progress.schedule)
        self.rounds = progress.schedule.rounds()
        schedule = progress.schedule
        rows = standings(
            self.tally,
            self.names,
            seed=self.plan.terms.seed,
            sort_keys=schedule.sort_keys(),
            columns=schedule.columns(),
        )
        self.order, self.standings = list(rows), list(rows.values())  # best first
        self.verdict = self._verdict(schedule, rows)
        self.reused = progress.reused
        self.expected_matches = schedule.expected_matches

    @classmethod
    def read(cls, store: Store, tournament: int | None = None) -> "Results":
        return cls(read_progress(store, store.tournament(tournament)))

    @property
    def legend(self) -> Legend:
        plan, terms = self.plan, self.plan.terms
        return legend_of(
            self.standings, plan.format, terms.seats, terms.by_score, self.order, self.rounds
        )

    def head_to_head(self) -> Iterator[summaries.HeadToHead]:
        """Each bot's record against each that it met, best bots first."""
        for bot in self.order:
            for other in self.order:
                if record := self.tally.record(bot, other):
                    yield summaries.HeadToHead(
                        bot=self.names[bot], opponent=self.names[other], **record._asdict()
                    )

    def stored_matches(self) -> Iterator[StoredMatch]:
        """In schedule order. A deal stays unpublished until all its rotations are played."""
        stored, rotations = self.store.matches(self.tournament.id), rotations_of(self.plan)
        if rotations == 1:
            return stored
        sittings = (list(group) for _, group in groupby(stored, key=lambda match: match.sitting))
        return (match for sitting in sittings if len(sitting) >= rotations for match in sitting)

    @property
    def public_seed(self) -> str:
        """The seed, or "" while it would give away cards that are still to be played."""
        secret = self.plan.terms.dealt and not self.tournament.finished
        return "" if secret else self.plan.terms.seed

    def timing(self, seconds: float) -> Timing:
        """Of a command that took so long. The bots are in the order of the standings."""
        places = {bot: place for place, bot in enumerate(self.order)}
        seats = (
            (places[bot], seat)
            for match in self.stored_matches()
            for bot, seat in zip(match.table, match.seats, strict=True)
        )
        return timing_of(seconds, [self.names[bot] for bot in self.order], seats)

    def summarise(self, match: StoredMatch) -> summaries.Match:
        return summarise_stored(self.plan, match)

    def summary(self, *, whole: bool) -> summaries.Tournament:
        """Unless it is `whole`, it lacks the two lists that can be huge."""
        return summaries.Tournament(
            id=self.tournament.id,
            seed=self.public_seed,
            game=self.plan.terms.game_name,
            format=self.plan.format,
            finished=self.tournament.finished,
            verdict=self.verdict,
            standings=self.standings,
            rejected=self.plan.rejected,
            reused=self.reused,
            rounds=[
                summaries.TournamentRound(name=each.name, ties=list(map(self._named, each.ties)))
                for each in self.rounds
            ],
            head_to_head=list(self.head_to_head()) if whole else [],
            matches=list(map(self.summarise, self.stored_matches())) if whole else [],
        )

    def _verdict(self, schedule: Schedule, rows: dict[int, summaries.Standing]) -> str:
        if not self.tally.matches:
            return "No match has been played yet."
        own_keys = schedule.sort_keys()
        keys, criteria = (own_keys, schedule.criteria) if own_keys else league_order(self.tally)
        won = schedule.who_won(self.names) or who_won(
            rows, keys, criteria, finished=self.tournament.finished
        )
        tally = self.tally
        sentences = [won, how_ordered(tally), how_sure(tally, rows), how_repetitive(tally)]
        return " ".join(filter(None, sentences))

    def _named(self, tie: Tie) -> summaries.Tie:
        return summaries.Tie(
            bots=[self.names[bot] for bot in tie.bots],
            matches=list(tie.matches),
            points=list(tie.points),
            winner=None if tie.winner is None else self.names[tie.winner],
            decided_by=tie.decided_by,
            advancing=[self.names[bot] for bot in tie.advancing],
        )


def summarise_stored(plan: Plan, match: StoredMatch) -> summaries.Match:
    def command() -> str | None:
        seated = [plan.bots[bot] for bot in match.table]
        bots = [
            None
            if each == PERSON
            else Source(Path(from_stored(each.path)), each.bot.parameters, each.bot.is_uci)
            for each in seated
            if each.path
        ]
        if not bots:
            return None
        return match_command(
            bots, plan.terms, plan.runtimes, plan.sandbox, match.seed, match.opening
        )

    return summarise(match, match.opening, command, match.number)


def is_published(store: Store, tournament: StoredTournament, match: StoredMatch) -> bool:
    """Whether `Results.stored_matches` gives it. The rotations of a deal are adjacent."""
    rotations = rotations_of(tournament.plan)
    nearby = islice(store.rows(tournament.id, after=match.number - rotations), 2 * rotations)
    return (
        sum(isinstance(row, StoredMatch) and row.sitting == match.sitting for row in nearby)
        >= rotations
    )


def rotations_of(plan: Plan) -> int:
    return plan.terms.seats if plan.terms.dealt and plan.format not in UNSCHEDULED else 1


@contextmanager
def open_results(out: Path, database: str | None, tournament: int | None) -> Iterator[Results]:
    with open_database(out, database, create=False) as opened:
        yield Results.read(Store(opened), tournament)
