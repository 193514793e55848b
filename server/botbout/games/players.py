"""What the round loop needs of a bot, whether it runs in a sandbox or is a function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec

from botbout.games.api import AnyGame, Outcome
from botbout.model.records import Fault, Limits, Topic
from botbout.support.text import shorten
from botbout_protocol.messages import Turn

_NEVER = 2**63
_MESSAGE_CHARS = 300


@dataclass(eq=False)
class Offence(Exception):
    """A bot's fault, on its way to the player that adds the evidence."""

    kind: str
    message: str
    hint: str = ""  # for the bot's author, in any language
    waived_by: tuple[str, ...] = ()
    topic: Topic | None = None  # on which the bot's language may add a tip to the hint
    operator_hint: str = ""  # in place of `hint`, for whoever runs botbout
    cause: str = ""  # if `message` says more than that
    file: str = ""
    line: int | None = None

    def as_fault(self, round_number: int) -> Fault:
        return Fault(
            self.kind,
            round_number,
            shorten(self.message, _MESSAGE_CHARS),
            self.operator_hint or self.hint,
            cause=shorten(self.cause or self.message, _MESSAGE_CHARS),
            file=self.file,
            line=self.line,
            author_hint=self.hint,
        )


class StrayLine(Offence):
    """A line that looks like a debug print. The player knows the language, and adds the cure."""

    def __init__(
        self, kind: str, message: str, otherwise: str = "", topic: Topic | None = None
    ) -> None:
        hint = "This looks like a debug print. Stdout is for replies alone, so send it to stderr"
        super().__init__(kind, message, otherwise + hint, topic=topic)


class Seating(NamedTuple):
    """One seat of one match, before anything is sent."""

    game: AnyGame
    rules: Any
    match_seed: str
    limits: Limits
    seat: int
    seats: int
    opening: list[Any]
    position: str = ""


class Wire(ABC):
    """How one seat talks in one match. A bot's mistake raises Offence."""

    greetings: Sequence[bytes] = ()
    """Each is sent and answered in start-up. With none, the first move gets that time as well."""

    reply_starts: bytes = b""
    """A quick line that begins with one of these bytes is a reply, whatever `is_reply` says."""

    logs_other_lines = False
    """Whether its bot's stdout is also its log, so that it goes through `sift` first."""

    reminder: tuple[int, bytes] | None = None
    """A line that is sent once a move has been charged so many ms."""

    known_moves: Mapping[bytes, Any] = {}
    """Lines that `move` has read, and would read as the same move in any round."""

    @abstractmethod
    def question(self, turn: Turn) -> bytes: ...

    @abstractmethod
    def move(self, line: bytes, round_number: int) -> Any:
        """Reads a reply, which may still have its line ending."""

    def sift(self, chunk: bytes) -> tuple[bytes, bytes]:
        """Parts a piece of stdout into what may be replies and what is for the log."""
        return chunk, b""

    def is_reply(self, line: bytes) -> bool:
        """Whether this line answers the greeting or the question. If not, the next is read."""
        return True

    def greeted(self, reply: bytes) -> None:
        """Is given the reply to each greeting."""
        return

    def farewell(self, outcome: Outcome) -> bytes:
        return b""

    def reconsider(self, stray: StrayLine, line: bytes, is_legal: Callable[[Any], bool]) -> Offence:
        """For a line that `move` took for a debug print."""
        return stray

    def explained(self, offence: Offence, reply: bytes, *, is_first: bool) -> tuple[Offence, bytes]:
        """A forfeit's offence with all that the dialogue tells of it, and the line to show."""
        return offence, reply

    def last_round_asked(self, fault: Fault) -> int:
        return fault.round


class Player(Protocol):
    """One seat of a match. Its bot's mistakes raise Offence. Any other exception is the host's."""

    fault: Fault | None

    @property
    def wire(self) -> Wire | None:
        """How it talks. With None it is sent a `turn`, and answers in JSON."""

    @property
    def time_left_ms(self) -> int: ...

    @property
    def overage_left_ms(self) -> int: ...

    async def start(self) -> None: ...

    def ask(self, question: bytes, round_number: int) -> bytes | None:
        """Sends a question. Gives the reply if it comes at once; otherwise await `wait`."""

    async def wait(self) -> bytes: ...

    def review(self, now: int) -> int:
        """Between rounds: checks its limits, and says when that is due again, in monotonic ns."""

    def stop(self) -> None:
        """It has offended, and will be asked nothing more."""

    def forfeit(self, offence: Offence, round_number: int) -> None:
        """Sets `fault`."""


class UnlimitedPlayer:
    """What a Player is apart from its moves, if it has no process and no limits."""

    fault: Fault | None = None
    wire = None
    time_left_ms = overage_left_ms = 0

    async def start(self) -> None:
        return None

    def review(self, now: int) -> int:
        return _NEVER

    def stop(self) -> None:
        return None

    def forfeit(self, offence: Offence, round_number: int) -> None:
        self.fault = offence.as_fault(round_number)


class InProcessPlayer(UnlimitedPlayer, ABC):
    """A Player that is Python code of our own. It answers at once."""

    @abstractmethod
    def choose(self, round_number: int) -> Any: ...

    def ask(self, question: bytes, round_number: int) -> bytes:
        return reply_with(self.choose(round_number))

    async def wait(self) -> bytes:
        raise AssertionError("`ask` always gives the reply")


def reply_with(move: Any) -> bytes:
    return msgspec.json.encode({"move": move})
