"""How a chess engine that speaks UCI is asked for its moves. No I/O."""

import re
from typing import Any

from botbout.games.api import Outcome
from botbout.games.players import Offence, Seating, Wire
from botbout.model.parameters import Parameters
from botbout.model.uci import CHESS960, SEARCH_LIMITS
from botbout_protocol.messages import Turn

_AWAITED = (b"uciok", b"readyok", b"bestmove")
_AWAITED_LINE = re.compile(rb"^[ \t]*(?:%b)\b.*\n" % b"|".join(_AWAITED), re.MULTILINE)
_LONGEST_HELD_BYTES = 8192
# An engine's own timer starts after ours and stops before it, and a clock may lag by 20 ms.
_RESERVE_MS = 25
_MOVES_TO_COME = 40
_HINTS = {
    "start": "An engine must answer uci with uciok and isready with readyok, and flush each line.",
    "fixed": "The limits hold at fixed nodes or depth too. Search less, or raise them.",
    "timed": "An engine must keep to the times in go, answer stop at once, and flush each line.",
}


class UciWire(Wire):
    """`parameters` are the engine's options as it spells them, and any limit on its search."""

    reply_starts = b"b"
    logs_other_lines = True

    def __init__(self, seating: Seating, parameters: Parameters) -> None:
        from botbout.games.openspiel.chess import UciGame

        self._game = UciGame(seating.rules.load(), seating.position)
        self._limits, self._held = seating.limits, b""
        self._fixed = " ".join(f"{n} {value}" for n, value in parameters if n in SEARCH_LIMITS)
        options = {name: value for name, value in parameters if name not in SEARCH_LIMITS}
        options |= {CHESS960: "true"} if self._game.is_chess960 else {}
        lines = [f"setoption name {n}" + f" value {v}" * bool(v) for n, v in options.items()]
        self.greetings = b"uci\n", "\n".join([*lines, "ucinewgame", "isready\n"]).encode()
        self._greetings_answered = 0
        move_ms = self._limits.move_ms
        self._safe_move_ms = move_ms - max(move_ms // 10, min(2 * _RESERVE_MS, move_ms // 2))
        if self._limits.is_on_the_clock and not self._fixed:
            # `go` can't say both times: given a movetime too, many engines ignore their clock.
            self.reminder = self._safe_move_ms, b"stop\n"

    def question(self, turn: Turn) -> bytes:
        self._game.follow(turn.view.actions)
        return f"position {self._game.position()}\ngo {self._fixed or self._time(turn)}\n".encode()

    def sift(self, chunk: bytes) -> tuple[bytes, bytes]:
        lines, newline, self._held = (self._held + chunk).rpartition(b"\n")
        lines += newline
        if len(self._held) > _LONGEST_HELD_BYTES:  # the dots keep its rest from being an answer
            lines, self._held = lines + self._held + b"\n", b"..."
        if not any(word in lines for word in _AWAITED):  # far quicker than the pattern
            return b"", lines
        return b"".join(_AWAITED_LINE.findall(lines)), _AWAITED_LINE.sub(b"", lines)

    def is_reply(self, line: bytes) -> bool:
        return line.startswith(_AWAITED[self._greetings_answered])

    def greeted(self, reply: bytes) -> None:
        self._greetings_answered += 1

    def move(self, line: bytes, round_number: int) -> Any:
        words = line.decode(errors="replace").split()
        try:
            return self._game.action_of(words[1] if words[1:] else "nothing")
        except ValueError as error:
            hint = "Answer go with a legal move, as in bestmove e2e4 or bestmove e7e8q."
            raise Offence("invalid_move", str(error), hint) from None

    def farewell(self, outcome: Outcome) -> bytes:
        return b"quit\n"

    def explained(self, offence: Offence, reply: bytes, *, is_first: bool) -> tuple[Offence, bytes]:
        if offence.kind != "timeout":
            return offence, reply
        is_starting = self._greetings_answered < len(self.greetings)
        hint = _HINTS["start" if is_starting else "fixed" if self._fixed else "timed"]
        return Offence(offence.kind, offence.message, hint), reply

    def _time(self, turn: Turn) -> str:
        if turn.clocks_ms:
            black, white = (max(1, left - _RESERVE_MS) for left in turn.clocks_ms)
            gain = self._limits.increment_ms
            return f"wtime {white} btime {black}" + f" winc {gain} binc {gain}" * bool(gain)
        # The share falls as the game goes on, so that the time for the match lasts a long one.
        share = (turn.time_left_ms - _RESERVE_MS) // (_MOVES_TO_COME + turn.round // 4)
        return f"movetime {max(1, min(self._safe_move_ms, share))}"
