"""One match, from the start of its bots to its result."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, cast

import trio
from msgspec.structs import replace

from botbout.errors import HostError
from botbout.games.api import AnyGame, Outcome
from botbout.games.openings import OpenedState, open_match
from botbout.games.players import Offence, Seating
from botbout.games.registry import load_game, read_rules
from botbout.games.replays import score_differences
from botbout.games.round_loop import play_rounds
from botbout.games.wires import wire_of
from botbout.model.records import MatchResult, MatchSpec, Program, SeatResult
from botbout.model.uci import UCI
from botbout.referee.clock import MS
from botbout.referee.game_at_table import GameAtTable
from botbout.referee.match_clock import MatchClock
from botbout.referee.person import Console, Person
from botbout.referee.retrace import with_line
from botbout.referee.seat import Seat, Trace
from botbout.sandbox import Quota, Sandbox, WarmSandboxes
from botbout.sandbox.claims import claim_core, pinned_to
from botbout.sandbox.launch import MIB

# Only without a sandbox can anything that a bot does after `end` outlast it.
_UNCONFINED_GRACE_SECONDS = 0.25


async def play(
    spec: MatchSpec,
    programs: Sequence[Program | Console],
    sandbox: Sandbox,
    trace: Trace | None = None,
    game_program: Program | None = None,
    warm: WarmSandboxes | None = None,
) -> MatchResult:
    """Plays a match on one core. It takes over this thread, so play one match at a time.

    A bot's mistake is a fault in the result. Anything else raises HostError. The bots'
    sandboxes stay in `warm`, for their next matches.
    """
    try:
        with ExitStack() as stack:
            stack.enter_context(pinned_to(claim_core(stack)))
            warm = warm or stack.enter_context(WarmSandboxes())
            quota = Quota(spec.limits.memory_mb, log_kb=spec.logging.kept_kb)
            table: list[Seat] = []
            at_table = GameAtTable(table)
            game = at_table.seated(load_game(spec.game), game_program, sandbox)
            rules = read_rules(game, spec.rules)
            opened = open_match(game, rules, spec.seed, spec.opening)
            questions: dict[int, list[bytes]] = {}  # by seat
            seats: list[Seat | Person] = []
            for index, program in enumerate(programs):
                if not isinstance(program, Program):
                    seats.append(Person(index, program, table, spec, game, opened.state))
                    continue
                box = await warm.start(sandbox, _for_seat(program, spec, index), quota, stack)
                opening = opened.moves, opened.position
                seating = Seating(
                    game, rules, spec.seed, spec.limits, index, len(programs), *opening
                )
                wire = wire_of(seating, program.wire, spec.bots[index].parameters)
                table.append(Seat(index, box, table, wire, spec, program.advice, trace))
                table[-1].pause_game = at_table.pause
                if index in spec.retraced_seats and program.retrace_command:
                    table[-1].questions = questions[index] = []
                seats.append(table[-1])
            result = await _referee(spec, game, rules, opened, seats, sandbox)
            for index in [each for each in questions if result.seats[each].fault][:1]:
                program = cast(Program, programs[index])
                watched = _for_seat(replace(program, command=program.retrace_command), spec, index)
                seat = result.seats[index]
                result.seats[index] = await with_line(
                    seat, watched, questions[index], spec.limits, sandbox
                )
            return result
    except OSError as error:
        raise HostError(f"The machine failed during a match: {error}") from error


async def _referee(
    spec: MatchSpec,
    game: AnyGame,
    rules: Any,
    opened: OpenedState,
    seats: list[Seat | Person],
    sandbox: Sandbox,
) -> MatchResult:
    clock = MatchClock([seat.clock for seat in seats], spec.limits.increment_ms)
    told = clock.for_turn if spec.limits.is_on_the_clock else None
    outcome, replay, course = await play_rounds(
        game, rules, spec.seed, opened.state, seats, trio.lowlevel.checkpoint, opened.rounds, told
    )
    results = _seat_results(spec, game, seats, outcome, clock)
    for seat in seats:
        if isinstance(seat, Person):
            seat.show_end()
            continue
        if seat.fault is None:
            await seat.dismiss(outcome, _UNCONFINED_GRACE_SECONDS if sandbox.level == "none" else 0)
        seat.box.kill()
    rounds = len(replay.moves)
    return MatchResult(game.name, spec.seed, rounds, sandbox.level, results, replay, course=course)


def _seat_results(
    spec: MatchSpec, game: AnyGame, seats: list[Seat | Person], outcome: Outcome, clock: MatchClock
) -> list[SeatResult]:
    results = []
    for seat, difference in zip(seats, score_differences(game, outcome), strict=True):
        if seat.fault is None and isinstance(seat, Seat):
            with suppress(Offence):  # the match is over, so this only completes the figures
                seat.settle()
        log, notes = seat.log_and_notes()
        results.append(
            SeatResult(
                spec.bots[seat.index].name,
                outcome.scores[seat.index],
                outcome.ranks[seat.index],
                seat.fault,
                difference,
                time_ms=round(seat.clock.spent / MS, 1),
                slowest_move_ms=round(seat.clock.slowest / MS, 1),
                startup_ms=round(seat.startup_ns / MS, 1),
                peak_memory_mb=round(seat.box.peak_bytes / MIB, 1) if isinstance(seat, Seat) else 0,
                unasked=seat.unasked,
                log=log,
                notes=replace(notes, clocks_ms=clock.history(seat.index)),
            )
        )
    return results


def _for_seat(program: Program, spec: MatchSpec, seat: int) -> Program:
    command = program.command
    variables = () if program.wire == UCI else spec.bots[seat].parameters
    if assignments := [f"{name}={value}" for name, value in variables]:
        if "=" in command[0]:  # env would take it for one more
            command = ("/bin/sh", "-c", 'exec "$@"', "sh", *command)
        # Not in `env`, which the programs that set up its sandbox get too.
        command = ("/usr/bin/env", *assignments, *command)
    return replace(program, command=command)
