"""`botbout check`, without its terminal: named steps, up to the first that fails."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import asdict, replace

from botbout.admission.engine_options import fitted
from botbout.admission.mixes import check_mix
from botbout.bots import BotError, Bundle, describe, pack
from botbout.bots.adapters import loading
from botbout.bots.adapters.running import FAILED_WITH, SKIPPED
from botbout.bots.building.engine_probe import engine_options
from botbout.bots.description import Description
from botbout.games.openspiel import CHESS
from botbout.games.registry import load_game
from botbout.games.samples import sample_paths
from botbout.model.checks import CheckResult, Step
from botbout.model.parameters import Parameters, with_parameters
from botbout.model.problems import Problem
from botbout.model.records import BotRef, Fault, Limits, Pairing, SeatResult
from botbout.model.terms import Terms
from botbout.model.uci import UCI
from botbout.runners import Runner
from botbout.runners.batch import match_spec
from botbout.runners.machine import Machine
from botbout.support.text import counted, listed_few, one_line, shorten

STEPS = (
    "loads",
    "builds",
    "starts",
    "answers",
    "legal moves",
    "one line for each question",
    "time and memory headroom",
    "a whole match against samples",
)
LOADS, BUILDS, STARTS, ANSWERS, LEGAL, ONE_LINE, HEADROOM, WHOLE_MATCH = STEPS

_MATCHES = 3
_NAMED_STATEMENTS = 3
# As `adapters/running.py` logs it. A notebook's line is counted within its cell.
_SKIPPED_PLACE = re.compile(rf"(?m)^{SKIPPED}(.{{1,300}}?)(?:, code cell \d+)?, line (\d{{1,9}}), ")
# Only the adapters' own sentences, or a bot could speak for us in a teacher's grades.
_WARNINGS = "|".join(map(re.escape, loading.WARNINGS))
_WARNING = re.compile(rf"(?m)^{loading.WARNING}(\S{{1,{loading.NAME_CHARS}}} (?:{_WARNINGS}))$")
_COMFORTABLE_SHARE = 0.5
_UCI_SECONDS = 2


async def check_bot(
    name: str,
    load: Callable[[], Bundle],
    terms: Terms,
    machine: Machine,
    runner: Runner,
    parameters: Parameters = (),
    on_played: Callable[[SeatResult], None] = lambda seat: None,
) -> CheckResult:
    """Walks the steps for the bot that `load` gives. A failure of the host raises HostError."""
    found = None
    try:
        bundle = load()
        name = with_parameters(bundle.name, parameters)
        check_mix(bundle, terms)
        found = describe(bundle.data, terms.game_name, bundle.entry_point, terms.is_text)
        admission = await machine.admit(bundle, terms)
        parameters = fitted(parameters, admission, terms)
    except BotError as error:
        return checked(name, terms, found, error, [])
    bot = BotRef(name, bundle.digest, parameters, bundle.entry_point)
    seats, opening_rounds = await _play(bot, terms, machine, runner)
    for seat in seats:
        on_played(seat)
    if (fault := seats[-1].fault) and await _is_an_unnamed_engine(bot, fault, terms, machine):
        seats[-1] = replace(seats[-1], fault=_as_an_engines(fault))
    warnings = [*bundle.warnings, *admission.warnings]
    result = checked(name, terms, found, warnings, seats, opening_rounds)
    if fetched := [
        " ".join(each) for lock in admission.environment.locks for each in lock.packages
    ]:
        built = result.steps[place := STEPS.index(BUILDS)]
        said = built.message if built.status == "warning" else ""
        result.steps[place] = replace(
            built, message=f"Fetched {listed_few(fetched)}. {said}".strip()
        )
    return result


async def _is_an_unnamed_engine(bot: BotRef, fault: Fault, terms: Terms, machine: Machine) -> bool:
    """An engine greets `start` with its name or a complaint, or passes over it in silence."""
    if fault.round or fault.kind not in ("protocol_error", "timeout"):
        return False
    (program,) = await machine.programs(terms.match([bot], terms.seed))
    if program.wire:
        return False
    memory_mb, seconds = terms.limits.memory_mb, min(terms.limits.startup_ms / 1000, _UCI_SECONDS)
    return await engine_options(machine.sandbox, program, memory_mb, seconds) is not None


def _as_an_engines(fault: Fault) -> Fault:
    cause = "it is a chess engine that speaks UCI"
    in_a_file = 'put it in a folder with a bot.toml that has the line format = "uci"'
    return replace(
        fault,
        message=cause,
        cause=cause,
        hint=f"Name it as uci:PATH, or {in_a_file}. It plays --game {CHESS}.",
        author_hint=f"To play {CHESS} with it, {in_a_file}, and hand in that.",
    )


def checked(
    name: str,
    terms: Terms,
    found: Description | None,
    admission: Sequence[str | Problem] | BotError,
    seats: Sequence[SeatResult],
    opening_rounds: int = 0,
) -> CheckResult:
    """`admission` is its warnings or why it was rejected.

    `seats` end at the first fault, whose match had so many `opening_rounds`.
    """
    steps = []
    if found:
        steps.append(Step(LOADS, "passed", f"{found.entry}: {found.language}, {found.dialect}"))
    if isinstance(admission, BotError):
        steps.append(Step.of(STEPS[len(steps)], "failed", admission.problem))
    else:
        built = Step(BUILDS, "passed", "" if found and found.needs_build else "nothing to build")
        steps.append(Step.of(BUILDS, "warning", _together(admission)) if admission else built)
        is_uci = found is not None and found.dialect == UCI
        steps += _judge(seats, terms.limits, opening_rounds, is_uci)
    ok = steps[-1].status != "failed"
    steps += [Step(step, "skipped") for step in STEPS[len(steps) :]]
    return CheckResult(name, terms.game_name, ok, steps)


def _together(warnings: Sequence[str | Problem]) -> Problem:
    problems = [Problem(each) if isinstance(each, str) else each for each in warnings]
    return Problem(
        " ".join(each.cause for each in problems),
        " ".join(each.hint for each in problems if each.hint),
        " ".join(each.fullest_hint for each in problems if each.fullest_hint),
    )


async def _play(
    bot: BotRef, terms: Terms, machine: Machine, runner: Runner
) -> tuple[list[SeatResult], int]:
    """The bot's seat in a few matches, up to its first fault, and the last one's opening rounds.

    With no samples it plays itself.
    """
    seats = []
    opponents = await _opponents(terms, machine) or [bot, bot]
    for deal, opponent in enumerate(opponents):
        place = deal % terms.seats
        pairing = Pairing(tuple(int(seat != place) for seat in range(terms.seats)), deal, deal)
        spec = match_spec(terms, [bot, opponent], pairing)
        result = await runner.play(spec.retracing(bot))
        own = result.seats if opponent is bot else []
        seats.append(next((seat for seat in own if seat.fault), result.seats[place]))
        if seats[-1].fault:
            break
    return seats, result.replay.opening_rounds


async def _opponents(terms: Terms, machine: Machine) -> list[BotRef]:
    opponents: list[BotRef] = []
    # The varied ones first: they lead a bot down more of its paths.
    varied = ("champion", "random")
    samples = sample_paths(load_game(terms.game_ref))
    for path in sorted(samples, key=lambda p: not p.stem.startswith(varied)):
        if len(opponents) < _MATCHES:
            with suppress(BotError):
                sample = pack(path)
                await machine.admit(sample, terms)
                opponents.append(BotRef(sample.name, sample.digest))
    return (opponents * _MATCHES)[:_MATCHES]


def _judge(
    seats: Sequence[SeatResult], limits: Limits, opening_rounds: int, is_uci: bool
) -> Iterator[Step]:
    fault = seats[-1].fault
    unasked = next((seat.unasked for seat in seats if seat.unasked), None)
    note = logged_warning(seats)
    passed = {
        STARTS: Step(STARTS, "passed", f"in {seats[0].startup_ms:.0f} ms"),
        LEGAL: Step.of(LEGAL, "warning", Problem(note)) if note else Step(LEGAL, "passed"),
        HEADROOM: _headroom(seats, limits, is_uci),
        WHOLE_MATCH: Step(WHOLE_MATCH, "passed", _record(seats)),
    }
    if skipped := skipped_statements(seats):
        problem = Problem(skipped, "Mend or remove what failed.")
        if place := next(filter(None, (_SKIPPED_PLACE.search(seat.log) for seat in seats)), None):
            problem = replace(problem, file=place[1].rpartition("/")[2], line=int(place[2]))
        passed[STARTS] = Step.of(STARTS, "warning", problem)
    for step in STEPS[STEPS.index(STARTS) :]:
        if fault and step == _step_of(fault, opening_rounds):
            message = f"{fault.kind} in round {fault.round}{fault.message and ': '}{fault.message}"
            shared = {key: each for key, each in asdict(fault).items() if hasattr(Step, key)}
            yield replace(Step(step, "failed", **shared), message=message)
            return
        if unasked and step == ONE_LINE:
            hint = "Read a question, then write exactly one line. Send anything else to stderr."
            failed = Step.of(
                step, "failed", Problem("it wrote a line that was not asked for", hint)
            )
            yield replace(failed, sent=unasked[0], reply=unasked[1])
            return
        yield passed.get(step, Step(step, "passed"))


def skipped_statements(seats: Sequence[SeatResult]) -> str:
    """Names the statements that failed as the bot loaded, and that it played without."""
    lines = (line for seat in seats for line in seat.log.split("\n") if line.startswith(SKIPPED))
    # By statement, since its error may differ from match to match.
    failures: dict[str, str] = {}
    for line in lines:
        text = shorten(line.removeprefix(SKIPPED), 400)
        failures.setdefault(text.partition(FAILED_WITH)[0], one_line(text).rstrip("."))
    if not failures:
        return ""
    named = "; ".join([*failures.values()][:_NAMED_STATEMENTS])
    if (others := len(failures) - _NAMED_STATEMENTS) > 0:
        named += f"; and {others} more"
    return f"It was loaded without {counted(len(failures), 'statement')}: {named}."


def logged_warning(seats: Sequence[SeatResult]) -> str:
    """What its adapter had to assume, such as which of several classes plays."""
    found = _WARNING.search("\n".join(seat.log for seat in seats))
    return one_line(found[1]) if found else ""


def _step_of(fault: Fault, opening_rounds: int) -> str:
    if fault.round == 0:
        return STARTS
    if fault.kind == "memory":
        return HEADROOM
    later = {"timeout": HEADROOM, "protocol_error": ONE_LINE, "crash": WHOLE_MATCH}
    if fault.kind not in later:
        return LEGAL
    return ANSWERS if fault.round == opening_rounds + 1 else later[fault.kind]


def _headroom(seats: Sequence[SeatResult], limits: Limits, is_uci: bool) -> Step:
    longest_move = limits.move_ms + limits.overage_ms
    uses = [
        ("slowest move", max(seat.slowest_move_ms for seat in seats), longest_move, "ms"),
        ("match", max(_most_used_ms(seat, limits) for seat in seats), limits.match_ms, "ms"),
        ("start-up", max(seat.startup_ms for seat in seats), limits.startup_ms, "ms"),
        ("memory", max(seat.peak_memory_mb for seat in seats), limits.memory_mb, "MiB"),
    ]
    message = ", ".join(f"{what} {used:.0f} of {limit} {unit}" for what, used, limit, unit in uses)
    judged = uses[2:] if is_uci else uses  # an engine is told to use its time
    if all(used <= _COMFORTABLE_SHARE * limit for _, used, limit, _ in judged):
        return Step(HEADROOM, "passed", message)
    hint = "It uses over half of a limit, and may pass it on a slower machine or in a longer match."
    return Step.of(HEADROOM, "warning", Problem(message, hint))


def _most_used_ms(seat: SeatResult, limits: Limits) -> float:
    """With an increment, what counts is how low its clock ran."""
    if limits.increment_ms and seat.notes and seat.notes.clocks_ms:
        return limits.match_ms - min(seat.notes.clocks_ms)
    return seat.time_ms


def _record(seats: Sequence[SeatResult]) -> str:
    return f"first in {sum(seat.rank == 1 for seat in seats)} of {len(seats)} matches"
