"""A seat for a person. It has no clock, and asks again after a slip."""

from collections.abc import Sequence
from typing import Any, Protocol

from botbout.games.api import AnyGame, State
from botbout.games.blame import blaming
from botbout.games.players import Offence, UnlimitedPlayer, reply_with
from botbout.games.questions import HELP, Question, Slip, drawn_lines
from botbout.games.registry import description_of
from botbout.model.notes import SeatNotes
from botbout.model.records import MatchSpec
from botbout.referee.clock import Clock, Reading
from botbout.referee.seat import Seat
from botbout.support.text import one_line


class Console(Protocol):
    """Where a person reads and types."""

    def show(self, lines: Sequence[str]) -> None: ...

    async def ask(self, prompt: str) -> str | None:
        """The next line, or None at the end of the input."""


class Person(UnlimitedPlayer):
    """A Player at a console. `bots` are the other seats, which are paused while it thinks."""

    startup_ns, unasked = 0, None

    def __init__(
        self,
        index: int,
        console: Console,
        bots: Sequence[Seat],
        spec: MatchSpec,
        game: AnyGame,
        state: State[Any],
    ) -> None:
        self.index, self._console, self._bots = index, console, bots
        self._game, self._rules, self._state = game, spec.rules, state
        self._names = [one_line(bot.name) for bot in spec.bots]
        # It never runs. In a match on the clock, it is what the bots are told of this seat.
        self.clock = Clock(spec.limits.move_ms, spec.limits.match_ms, Reading())

    async def start(self) -> None:
        seats = ", ".join(
            f"seat {seat} is {'you' if seat == self.index else name}"
            for seat, name in enumerate(self._names)
        )
        keys = f"Type a move, or {HELP} for the rules and your whole view. Ctrl-D resigns."
        self._console.show([f"{self._game.title}: {seats}.", keys])

    def ask(self, question: bytes, round_number: int) -> None:
        for bot in self._bots:
            bot.pause()
        self._round = round_number

    async def wait(self) -> bytes:
        with blaming(self._game.name):
            question = Question(self._game, self._state, self.index, self._names)
        self._console.show(["", f"Round {self._round}", *question.lines()])
        while (line := await self._console.ask("Your move: ")) is not None:
            if (typed := line.strip()) == HELP:
                rules = description_of(self._game, self._rules)
                self._console.show([*[rules, ""] * bool(rules), *question.all_lines()])
            elif typed:
                with blaming(self._game.name):
                    answer = question.read(typed)
                if not isinstance(answer, Slip):
                    return reply_with(answer)
                self._console.show([one_line(answer.reason)])
        raise Offence("resigned", "the input ended, which gives up the match")

    def log_and_notes(self) -> tuple[str, SeatNotes]:
        return "", SeatNotes([], [])

    def show_end(self) -> None:
        """The match is over, so the picture has no more secrets than a replay."""
        if board := drawn_lines(self._game, self._state, self._names):
            self._console.show(["", "The end", *board])
        self._console.show([""])
