"""What coordinators and workers say to each other, as JSON."""

import secrets
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from botbout.games.loading.copies import is_program
from botbout.games.registry import load_game, source_of
from botbout.model.environments import Admission, Installation
from botbout.model.packages import PackageChoice
from botbout.model.problems import Problem
from botbout.model.records import BotRef, GameRef, Level, MatchResult, MatchSpec
from botbout.model.repeats import abbreviate, expand
from botbout_protocol.messages import PROTOCOL_VERSION

_JOB_FORMAT = 6  # move it on with any change here that an older botbout can't read
VERSIONS = (PROTOCOL_VERSION, _JOB_FORMAT)


class NamedGame(NamedTuple):
    """A game as a cluster knows it. No path ever comes from the database."""

    name: str
    version: int
    source: str = ""  # the hash of its files, or what names an installed game's code and library
    is_stored: bool = False  # a worker can fetch it by that hash
    is_program: bool = False  # it runs in the sandbox, and so needs no trust
    is_text: bool = False

    @classmethod
    def of(cls, game: GameRef) -> "NamedGame":
        loaded = load_game(game)
        source = game.digest or source_of(game)
        kind = bool(game.digest), is_program(game), loaded.wire == "text"
        return cls(loaded.name, loaded.version, source, *kind)

    def is_met_by(self, offered: "NamedGame") -> bool:
        """An older store does not say more of a game's file than its name and version."""
        return offered == self if self.source else offered[:2] == self[:2]


class Offer(Struct, frozen=True, kw_only=True):
    """What a worker can run."""

    id: str = field(default_factory=lambda: secrets.token_hex(4))  # two may have one name
    name: str
    jobs: int
    lease_seconds: float
    sandbox: Level
    games: frozenset[NamedGame]
    trusts_games: bool = False  # it runs any stored game that it is sent
    installations: frozenset[Installation]
    chosen_runtimes: frozenset[str]  # those that it was given with --runtime
    machine: str
    versions: tuple[int, int] = VERSIONS

    @property
    def runtimes(self) -> frozenset[str]:
        return frozenset(each.runtime for each in self.installations)


class Needs(Struct, frozen=True, kw_only=True):
    """What a task asks of a worker. Tasks with equal needs share a queue."""

    game: NamedGame
    sandbox: Level  # or a stronger one
    runtimes: frozenset[str] = frozenset()
    may_call: frozenset[str] = frozenset()  # runtimes that a bot's scripts mention
    chosen_runtimes: frozenset[str] = frozenset()
    installations: frozenset[Installation] = frozenset()  # of those runtimes
    machine: str | None = None  # for a bot that was handed in as a binary
    failed_on: frozenset[str] = frozenset()  # workers' ids
    versions: tuple[int, int] = VERSIONS


class Build(Struct, frozen=True, tag=True):
    """Finds out whether a bot is fit to play."""

    bot: BotRef
    memory_mb: int
    packages: PackageChoice = None


class Play(Struct, frozen=True, tag=True):
    """Plays one match."""

    spec: MatchSpec  # its game has a name or a file's name, never a path


Task = Build | Play


class Batch(Struct, frozen=True):
    """One job in the queue."""

    coordinator: str
    number: int
    tasks: list[Task]
    tries_used: int = 0  # by its one task, in a batch with others


class PackedResult(Struct, frozen=True):
    """A result with its moves abbreviated, which lets a coordinator hold thousands of them."""

    result: MatchResult
    letters: str

    @classmethod
    def of(cls, result: MatchResult) -> "PackedResult":
        kinds, letters = abbreviate(result.replay.moves)
        return cls(replace(result, replay=replace(result.replay, moves=kinds)), letters)

    def unpack(self) -> MatchResult:
        replay = self.result.replay
        moves = expand(replay.moves, self.letters)
        return replace(self.result, replay=replace(replay, moves=moves))


class TaskResult(Struct, frozen=True, omit_defaults=True):
    """A failure is tried again. If the last try also has a rejection, that stands."""

    packed: PackedResult | None = None
    rejection: Problem | None = None  # of a Build: why the bot can't play
    missing_runtime: str = ""  # if that is why
    failure: str | None = None  # never the bot's fault
    admission: Admission | None = None  # of a Build


class Delivery(Struct, frozen=True):
    """The results of a batch's first tasks. The worker hands the rest back."""

    worker: str
    seconds: float
    results: list[TaskResult]
    is_final: bool = True  # else its one task failed, and the job will be tried again
    worker_id: str = ""


class CoordinatorStatus(Struct, frozen=True):
    """A coordinator's own figures, for `botbout status`."""

    matches_left: int
    matches_per_second: float
    waiting_for: list[str]


def queue_name(coordinator: str, number: int) -> str:
    return f"{coordinator}-{number}"


def owner_of(queue: str) -> str:
    return queue.partition("-")[0]


def retry_queue(queue: str, failed_on: Offer) -> str:
    """A job can't be kept from one worker, but a queue can, so the name says where it failed."""
    return f"{queue}!{failed_on.id}"


def read_queue_name(queue: str) -> tuple[str, frozenset[str]]:
    """The queue that its jobs began in, and the workers on which they have failed."""
    first, *failed_on = queue.split("!")
    return first, frozenset(failed_on)
