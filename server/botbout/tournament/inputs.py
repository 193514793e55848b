"""The lines that one seat of a stored match was sent, made again from its replay and its notes."""

from botbout.bots.dialects import DIALECTS
from botbout.games.api import AnyGame
from botbout.games.blame import blaming
from botbout.games.players import Seating
from botbout.games.registry import read_rules
from botbout.games.replays import Replayer
from botbout.games.wires import wire_of
from botbout.model.notes import charges_by_round
from botbout.model.records import BotRef, Limits, MatchRecord
from botbout.model.uci import UCI
from botbout.store.details import Detail
from botbout_protocol.messages import Turn


def lines_sent(
    game: AnyGame, limits: Limits, match: MatchRecord, detail: Detail, seat: int, bot: BotRef
) -> list[bytes]:
    """Without notes, every turn has the whole match's time left."""
    replay, fault, notes = detail.replay, match.seats[seat].fault, detail.notes_of(seat)
    charges = sorted(charges_by_round(notes).items(), reverse=True) if notes else []
    rules = read_rules(game, replay.rules)
    opening = replay.opening_moves, replay.position
    seating = Seating(game, rules, replay.seed, limits, seat, len(match.seats), *opening)
    has_adapter = bot.entry_point and DIALECTS[bot.entry_point.dialect].adapter
    wire = wire_of(seating, "json" if has_adapter else UCI * bot.is_uci, bot.parameters)
    lines = list(wire.greetings)
    last_asked = wire.last_round_asked(fault) if fault else len(replay.moves) + 1
    time_left, overage_left = limits.match_ms, limits.overage_ms
    clocks = [each.clocks_ms for each in detail.notes if each and each.clocks_ms]
    replayer = Replayer(game, replay)
    state = replayer.state

    def ask(number: int) -> None:
        nonlocal time_left, overage_left
        while charges and charges[-1][0] < number:
            _, (ms, overage) = charges.pop()
            time_left, overage_left = time_left - ms, overage_left - overage
        if seat in state.to_move and number <= last_asked:
            turn = Turn(number, time_left, state.view(seat), overage_left)
            if len(clocks) == len(match.seats):
                turn.clocks_ms = [each[number - replay.opening_rounds - 1] for each in clocks]
                turn.time_left_ms = turn.clocks_ms[seat]
            turn.legal = list(state.legal_moves(seat)) if game.shows_legal_moves else None
            lines.append(wire.question(turn))

    with blaming(game.name):
        for _ in replayer.steps(ask):
            pass
        return lines if fault else [*lines, wire.farewell(state.outcome())]
