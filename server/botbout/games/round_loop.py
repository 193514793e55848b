"""The one round loop. It asks the seats that a game names, and applies their answers."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic_ns
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from botbout.errors import BotboutError, GameError, HostError
from botbout.games.api import AnyGame, Outcome, State
from botbout.games.blame import blaming
from botbout.games.courses import VIEWED_ROUNDS, course_of
from botbout.games.library_state import LibraryState
from botbout.games.players import InProcessPlayer, Offence, Player, StrayLine
from botbout.games.registry import rules_as_data
from botbout.games.wires import JsonWire
from botbout.model.records import Course, Forfeit, Replay
from botbout_protocol.messages import Turn

Checkpoint = Callable[[], Awaitable[None]]
Clocks = Callable[[int, int], list[int]]
"""Is given the round and the seat that is about to be asked. Gives each seat's time left."""


class Finished(NamedTuple):
    """A match that has been played out."""

    outcome: Outcome
    replay: Replay
    course: Course | None


async def play_rounds(
    game: AnyGame,
    rules: Any,
    seed: str,
    state: State[Any],
    players: Sequence[Player],
    checkpoint: Checkpoint,
    opening: Sequence[list[Any]] = (),
    clocks: Clocks | None = None,
) -> Finished:
    """Plays out `state`, a match under these rules and this seed, after its `opening` rounds.

    Quick rounds never wait, so `checkpoint` is awaited now and then, for a caller to cancel.
    """
    with blaming(game.name):
        loop = _RoundLoop(game, state, players, checkpoint)
        loop.moves += opening
        await loop.start()
        await loop.play(game.max_turns(rules), clocks)
        outcome = _checked(game, state.outcome(), len(players))
    replay = Replay(game.name, game.version, rules_as_data(rules), seed, loop.moves, loop.forfeits)
    replay = replace(replay, opening_rounds=len(opening))
    if isinstance(state, LibraryState):
        replay = replace(
            replay, chance=state.chance, library=state.library, position=state.position
        )
    return Finished(outcome, replay, course_of(game, replay, outcome, loop.first_views))


def play_in_process(
    game: AnyGame,
    rules: Any,
    seed: str,
    state: State[Any],
    players: Sequence[InProcessPlayer],
    opening: Sequence[list[Any]] = (),
) -> Finished:
    """Such players never wait, so this needs no event loop, and disturbs none that is running."""

    async def carry_on() -> None:
        pass

    try:
        play_rounds(game, rules, seed, state, players, carry_on, opening).send(None)
    except StopIteration as finished:
        played: Finished = finished.value
        return played
    raise AssertionError("an in-process player waited")


class _RoundLoop:
    def __init__(
        self, game: AnyGame, state: State[Any], players: Sequence[Player], checkpoint: Checkpoint
    ) -> None:
        self._game, self._state, self._players = game, state, players
        self._checkpoint = checkpoint
        self._wires = [player.wire or JsonWire(game.move_type) for player in players]
        self.moves: list[list[Any]] = []
        self.forfeits: list[Forfeit] = []
        self.first_views = b""
        self._offences: dict[int, Offence] = {}

    async def start(self) -> None:
        for seat, player in enumerate(self._players):
            with self._calling(seat):
                await player.start()
        if self._offences:
            self._forfeit(0)

    async def play(self, max_turns: int, clocks: Clocks | None) -> None:
        state, players, offences, history = self._state, self._players, self._offences, self.moves
        encode, wires = msgspec.json.Encoder().encode, self._wires
        may_change_moves = self._game.move_type not in (str, int)
        shows_legal = self._game.shows_legal_moves
        has_extras = shows_legal or clocks or any(player.overage_left_ms for player in players)
        review_at, last_viewed = 0, len(history) + VIEWED_ROUNDS
        while to_move := state.to_move:
            number = len(history) + 1
            if number > max_turns:
                raise GameError(f"The game {self._game.name} ran past its {max_turns} turns.")
            if monotonic_ns() > review_at:
                review_at = await self._review()
            moves, sent = [], []
            for seat in to_move:
                if seat in offences:
                    continue
                player, wire = players[seat], wires[seat]
                turn = Turn(number, player.time_left_ms, state.view(seat))
                if number <= last_viewed:
                    self.first_views += encode(turn.view)
                if has_extras:
                    if clocks:
                        turn.clocks_ms = clocks(number, seat)
                        turn.time_left_ms = turn.clocks_ms[seat]
                    turn.overage_left_ms = player.overage_left_ms
                    turn.legal = list(state.legal_moves(seat)) if shows_legal else None
                question = wire.question(turn)
                try:
                    try:  # as `_calling` does, which would cost a tenth of a quick round
                        line = player.ask(question, number) or await player.wait()
                    except Exception as error:
                        raise _blamed(error)  # noqa: B904 (it has its cause)
                    if (move := wire.known_moves.get(line)) is None:
                        move = wire.move(line, number)
                    as_sent = msgspec.to_builtins(move, str_keys=True) if may_change_moves else move
                    if broken := state.check(seat, move):
                        raise Offence(broken.kind, broken.message, broken.hint, broken.waived_by)
                except StrayLine as stray:
                    self._note_stray(seat, stray, line)
                except Offence as offence:
                    self._note(seat, offence)
                else:
                    moves.append(move)
                    sent.append(as_sent)
            if offences:
                answered = [seat for seat in to_move if seat not in offences]
                self._forfeit(number)
                if not state.to_move or any(seat not in answered for seat in state.to_move):
                    continue
                places = [answered.index(seat) for seat in state.to_move]
                moves, sent = [moves[i] for i in places], [sent[i] for i in places]
            state.apply(moves)
            history.append(sent)

    async def _review(self) -> int:
        """Checks the limits of the bots that play on. Gives the time of the next review."""
        await self._checkpoint()
        now, due = monotonic_ns(), []
        for seat, player in enumerate(self._players):
            if player.fault is None:
                with self._calling(seat):
                    due.append(player.review(now))
        return min(due, default=now)

    @contextmanager
    def _calling(self, seat: int) -> Iterator[None]:
        try:
            yield
        except Offence as offence:
            self._note(seat, offence)
        except Exception as error:
            raise _blamed(error)  # noqa: B904 (it has its cause)

    def _note(self, seat: int, offence: Offence) -> None:
        self._offences[seat] = offence
        if not offence.waived_by:
            with self._calling(seat):
                self._players[seat].stop()

    def _note_stray(self, seat: int, stray: StrayLine, line: bytes) -> None:
        def is_legal(move: Any) -> bool:
            return not self._state.check(seat, move)

        self._note(seat, self._wires[seat].reconsider(stray, line, is_legal))

    def _forfeit(self, round_number: int) -> None:
        offenders = []
        others = {each.kind for each in self._offences.values() if not each.waived_by}
        for seat, offence in sorted(self._offences.items()):
            if others.isdisjoint(offence.waived_by):
                with self._calling(seat):
                    self._players[seat].forfeit(offence, round_number)
                offenders.append(seat)
        self._offences.clear()
        self.forfeits.append(Forfeit(round_number, tuple(offenders)))
        self._state.forfeit(offenders)
        if any(self._players[seat].fault for seat in self._state.to_move):
            raise GameError(f"The game {self._game.name} asks a seat that has forfeited to move.")


def _blamed(error: Exception) -> Exception:
    """What comes out of a player is the bot's or the host's, and must not pass for the game's."""
    if isinstance(error, Offence | BotboutError):
        return error
    failure = HostError(f"The referee failed: {error!r}")
    failure.__cause__ = error
    return failure


def _checked(game: AnyGame, outcome: Outcome, seats: int) -> Outcome:
    if not len(outcome.scores) == len(outcome.ranks) == seats:
        raise GameError(f"The game {game.name} did not give {seats} scores and {seats} ranks.")
    return msgspec.json.decode(msgspec.json.encode(outcome), type=Outcome)
