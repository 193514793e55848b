"""The plain data that passes between the layers. A match is MatchSpec in, MatchResult out.

Results are stored as these structs' JSON, so a field is never renamed, and a new one has a default.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from botbout.model.environments import EntryPoint, EnvironmentName
from botbout.model.notes import SeatNotes
from botbout.model.packages import Locks
from botbout.model.parameters import Parameters
from botbout.model.problems import Problem
from botbout.model.uci import UCI

Score = int | float
# So many random rounds, or these moves in the order of play. In chess, a FEN may come first.
Opening = int | list[Any]
Level = Literal["full", "namespaces", "landlock", "none"]
LEVELS: tuple[Level, ...] = ("full", "namespaces", "landlock", "none")  # strongest first
DEFAULT_BOT_MB, LARGEST_BOT_MB = 50, 400  # packed. A database must hold a bot in one value


class Limits(Struct, frozen=True):
    """What each bot may use in a match."""

    move_ms: int = 1000
    match_ms: int = 30_000
    startup_ms: int = 10_000
    memory_mb: int = 512
    overage_ms: int = 0  # a bank for the whole match, which pays for moves over `move_ms`
    increment_ms: int = 0  # added to `match_ms` after each move

    @property
    def is_on_the_clock(self) -> bool:
        """Whether it is the time for the match that a bot must watch, as in tournament chess."""
        return self.increment_ms > 0 or self.match_ms <= self.move_ms


class Logging(Struct, frozen=True):
    """What is kept of each bot's stderr. It has no bearing on the result."""

    kept_kb: int = 64
    always_by_round: bool = False  # else only for a bot that writes in its first rounds


class BotRef(Struct, frozen=True, omit_defaults=True):
    """A stored bot, under the name that it plays by."""

    name: str
    digest: str  # SHA-256 of the bot's bundle
    parameters: Parameters = ()
    entry_point: EntryPoint | None = None  # None if none was recorded, so that it is read anew

    @property
    def is_uci(self) -> bool:
        return self.entry_point is not None and self.entry_point.dialect == UCI

    @property
    def locks(self) -> Locks:
        return self.entry_point.locks if self.entry_point else ()


class GameRef(NamedTuple):
    """Which game: one that botbout or a package has by name, or a stored copy of some files."""

    place: str  # its name, or the absolute path that its files were read from
    digest: str = ""  # of those files. A store of schema 0005 or older has only the path

    @property
    def has_files(self) -> bool:
        return bool(self.digest) or self.place.lower().endswith(".py")


class MatchSpec(Struct, frozen=True):
    """All that decides one match."""

    game: GameRef
    rules: dict[str, Any]
    seed: str
    bots: tuple[BotRef, ...]  # in seat order
    limits: Limits = Limits()
    logging: Logging = Logging()
    environments: tuple[EnvironmentName, ...] = ()  # by seat, those that the bots were admitted in
    opening: Opening = 0
    # If one of these seats forfeits, the first that does is run again, to find its line.
    retraced_seats: tuple[int, ...] = ()
    # For a game that is a program: how it was admitted.
    game_entry_point: EntryPoint | None = None
    game_environment: EnvironmentName = None

    def retracing(self, bot: BotRef) -> "MatchSpec":
        seats = tuple(seat for seat, each in enumerate(self.bots) if each == bot)
        return replace(self, retraced_seats=seats)


class Fault(Struct, frozen=True):
    """Why a bot forfeited. Only `kind` and `round` are free of the bot's own text."""

    kind: str
    round: int
    message: str
    hint: str = ""  # for whoever runs botbout, so it may name our flags
    sent: str | None = None
    reply: str | None = None
    exit: str | None = None
    stderr: str = ""
    cause: str = ""  # `message` without the place or the ending. Empty in schema 0005 or older
    file: str = ""  # the name of the bot's file that is at fault, without its folder
    line: int | None = None
    author_hint: str = ""  # in place of `hint`, for an author who does not run botbout


class SeatResult(Struct, frozen=True, omit_defaults=True, gc=False):
    """How one seat fared, and what it used."""

    bot: str
    score: Score
    rank: int
    fault: Fault | None
    score_difference: Score  # how much better than the others' mean
    time_ms: float = 0  # charged for all its moves
    slowest_move_ms: float = 0
    startup_ms: float = 0
    peak_memory_mb: float = 0
    unasked: tuple[str, str] | None = None  # the first line nobody asked for, after its question
    log: str = ""  # the start and the end of its stderr
    notes: SeatNotes | None = None

    def published(self, name: str) -> "SeatResult":
        """Under this name, and with only the kind and the round of a fault."""
        fault = self.fault and Fault(self.fault.kind, self.fault.round, "")
        return replace(self, bot=name, fault=fault, unasked=None)


class Forfeit(Struct, frozen=True):
    """The seats that forfeited together in one round. Round 0 is start-up."""

    round: int
    seats: tuple[int, ...]


class Replay(Struct, frozen=True, omit_defaults=True):
    """All that it takes to compute a match's result again."""

    game: str
    version: int
    rules: dict[str, Any]
    seed: str
    moves: list[list[Any]]  # for each round, the moves of the seats that had to move
    forfeits: list[Forfeit]
    # Only for a game from another library: the outcomes of chance, and its name and version.
    chance: list[int] | None = None
    library: str = ""
    opening_rounds: int = 0  # the referee played the first so many
    position: str = ""  # in chess, the FEN that an opening set up

    @property
    def opening_moves(self) -> list[Any]:
        return [move for moves in self.moves[: self.opening_rounds] for move in moves]

    @property
    def opening(self) -> list[Any]:
        return [self.position] * bool(self.position) + self.opening_moves


class Course(NamedTuple):
    """How a match went. Two matches of one table with the same course are the same game."""

    digest: int  # of its moves, its chance and its result, in 48 bits
    is_short: bool  # a few rounds of luck or bluff, which even bots that mix can't help repeating


class _WithCourse(Struct, frozen=True, kw_only=True):
    course: Course | None = None  # None if it always counts as evidence


class MatchRecord(_WithCourse, frozen=True):
    """A finished match, without its moves."""

    game: str
    seed: str
    rounds: int
    sandbox: Level
    seats: list[SeatResult]


class MatchResult(MatchRecord, frozen=True):
    """A finished match, with its replay."""

    replay: Replay


class Pairing(NamedTuple):
    """One match of a schedule."""

    seats: tuple[int, ...]  # bots, numbered from 0, in seat order
    deal: int  # pairings with the same number get the same seed, and so the same cards
    repeat: int = 0  # how many deals this table has had before, which picks a file's opening

    @property
    def sitting(self) -> tuple[int, list[int]]:
        """It is the same for one table's matches on one deal, in whatever seats."""
        return self.deal, sorted(self.seats)


Numbered = tuple[int, Pairing]  # with its place in the schedule


class Played(NamedTuple):
    """What pairing and ranking need to know of a finished match. Each tuple is in seat order."""

    number: int  # its place in the schedule, from 1
    seats: tuple[int, ...]
    ranks: tuple[int, ...]
    differences: tuple[Score, ...]
    forfeited: tuple[bool, ...]
    course: Course | None = None
    scores: tuple[Score, ...] = ()  # where they are not given, the differences stand in
    seed: str = ""

    @classmethod
    def of(cls, number: int, bots: tuple[int, ...], record: MatchRecord) -> "Played":
        return cls(
            number,
            bots,
            tuple(seat.rank for seat in record.seats),
            tuple(seat.score_difference for seat in record.seats),
            tuple(seat.fault is not None for seat in record.seats),
            record.course,
            tuple(seat.score for seat in record.seats),
            record.seed,
        )

    def halves(self, seat: int) -> int:
        return halves_of(seat, self.ranks)

    def stake(self, seat: int, other: int) -> float:
        """In a game played for score: by how much the better ranked of two seats beat the other."""
        seats = len(self.ranks)
        gap = abs(self.differences[seat] - self.differences[other]) * (seats - 1) / seats
        # A forfeit may leave the scores level, and must cost something.
        return 0 if self.ranks[seat] == self.ranks[other] else gap or 1

    def takings(self, seat: int, *, by_score: bool) -> "Takings":
        if not by_score:
            return Takings(self.halves(seat), 2 * (len(self.ranks) - 1))
        stakes = [(self.stake(seat, other), rank) for other, rank in enumerate(self.ranks)]
        won = sum(stake for stake, rank in stakes if rank > self.ranks[seat])
        return Takings(won, sum(stake for stake, _ in stakes))

    def net(self, seat: int) -> float:
        """Its gain from an average other seat. A forfeit loses, even if it was ahead."""
        won, at_stake = self.takings(seat, by_score=True)
        return (2 * won - at_stake) / (len(self.ranks) - 1)


class Takings(NamedTuple):
    """What a bot won of what was at stake: half points or, in a game played for score, score."""

    won: float
    at_stake: float

    @classmethod
    def total(cls, several: Sequence["Takings"]) -> "Takings":
        return cls(sum(each.won for each in several), sum(each.at_stake for each in several))


def halves_of(seat: int, ranks: tuple[int, ...]) -> int:
    """2 for each other seat that this one outranked, and 1 for each level one."""
    mine = ranks[seat]
    return sum(2 * (mine < rank) + (mine == rank) for rank in ranks) - 1


Topic = Literal["flush", "json", "prompt"]


class Tips(Struct, frozen=True):
    """For each `Topic`, a sentence in one language's terms that is added to a hint."""

    flush: str = ""  # how to flush a reply
    json: str = ""  # how to write it as JSON
    prompt: str = ""  # how to read a line without printing a prompt


class Advice(Struct, frozen=True):
    """What it takes to explain a bot's forfeit in the terms of its language."""

    log_line: str = ""  # code that writes to stderr
    tips: Tips = Tips()
    # Each finds the report of an error in stderr. It has the group `error`, and may have `file`
    # and `line`.
    error_patterns: tuple[str, ...] = ()
    missing_function: str = ""  # the one that it lacks, if it reads no input either
    entry: str = ""  # the file to look for in an error that no pattern finds a place in
    guessed_runner: str = ""  # the one that it was taken to be for, with no clear sign of that
    other_wire: str = ""  # a hint, if it seems to be for JSON in a text game, or the reverse
    uncaught: str = ""  # a pattern that stderr has only if an error ended it. Else it was logged


_FORKS_ALIKE = ("PATH", "PYTHONUNBUFFERED")  # the parent has these as the bot would


class Forking(Struct, frozen=True):
    """How a fork of a waiting Python stands in for one command in one environment."""

    command: tuple[str, ...]
    env: dict[str, str]  # apart from `_FORKS_ALIKE`
    interpreter: tuple[str, ...]
    preload: tuple[str, ...]  # a module of ours in the root, and the arguments for its `preload`


class Program(Struct, frozen=True):
    """A bot that is ready to start on this machine.

    `root` is a folder in the sandbox's workspace, which the bot sees read-only, perhaps at another
    path. The bot starts in `root/bot`, so `command` names anything in `root` by a relative path.
    """

    root: str
    command: tuple[str, ...]
    env: dict[str, str] = {}
    runtime_paths: tuple[str, ...] = ()  # host folders that it may read, at their own paths
    forking: Forking | None = None
    stack_mb: int | None = None  # of its first thread, if the usual is too small
    advice: Advice = Advice()
    warnings: tuple[str | Problem, ...] = ()  # for its author, from its build
    entry_point: EntryPoint | None = None
    wire: str = ""  # how it talks, if not as the game's bots do. An adapter speaks "json"
    retrace_command: tuple[str, ...] = ()  # starts it so that it reports the line of its fault

    @property
    def can_fork(self) -> bool:
        """Not with parameters or packages of its own, which could change how Python starts."""
        env = {name: value for name, value in self.env.items() if name not in _FORKS_ALIKE}
        forking = self.forking
        return forking is not None and (self.command, env) == (forking.command, forking.env)
