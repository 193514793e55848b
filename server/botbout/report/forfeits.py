"""A forfeit in words that anyone may read, and its evidence for those who may see more."""

from msgspec import Struct

from botbout.games.registry import FAULTS
from botbout.model.records import Fault, Limits, SeatResult
from botbout.support.text import number, one_line, printable

_KINDS: dict[str, tuple[str, str]] = {
    **FAULTS,
    "protocol_error": (
        "Unreadable reply",
        "It wrote a line that was not a JSON object, was too long, or named the wrong round. "
        "The usual cause is debugging output on stdout.",
    ),
    "invalid_move": (
        "Invalid move",
        "Its move was missing, of the wrong type, or against the rules.",
    ),
    "timeout": ("Out of time", "It did not reply in time."),
    "crash": ("Crash", "It ended, or closed its output, before it replied."),
    "resigned": ("Resigned", "The person in this seat gave up."),
    "memory": ("Out of memory", "It used more memory than a bot may."),
}


class Explanation(Struct, frozen=True):
    """A forfeit, as a page tells it."""

    kind: str
    round: int
    title: str
    when: str
    meaning: str
    evidence: list[tuple[str, str]]  # a label and a text; empty unless it was asked for


def forfeit_title(kind: str) -> str:
    return _KINDS[kind][0] if kind in _KINDS else one_line(kind.replace("_", " ").capitalize())


def explain_forfeit(
    seat: SeatResult, limits: Limits, *, evidence: bool = False
) -> Explanation | None:
    """None if the seat did not forfeit. Without `evidence` it holds none of the bot's text."""
    if (fault := seat.fault) is None:
        return None
    meaning = _KINDS[fault.kind][1] if fault.kind in _KINDS else "It broke a rule of this game."
    return Explanation(
        kind=one_line(fault.kind),
        round=fault.round,
        title=forfeit_title(fault.kind),
        when=f"in round {fault.round:,}" if fault.round else "while starting",
        meaning=f"{meaning} {_measurements(seat, fault, limits)}".strip(),
        evidence=_evidence(fault) if evidence else [],
    )


def _measurements(seat: SeatResult, fault: Fault, limits: Limits) -> str:
    if fault.kind == "timeout" and fault.round == 0:
        return f"A bot has {limits.startup_ms:,} ms to start."
    if fault.kind == "timeout":
        bank = f", {limits.overage_ms:,} ms of overage" if limits.overage_ms else ""
        more = f", with {limits.increment_ms:,} ms more after each move" * bool(limits.increment_ms)
        return (
            f"A bot has {limits.move_ms:,} ms for a move{bank} and {limits.match_ms:,} ms for the "
            f"match{more}. It had been charged {number(seat.time_ms)} ms in all."
        )
    if fault.kind == "memory":
        return f"The limit is {limits.memory_mb:,} MiB."
    if fault.kind == "crash" and fault.exit:
        return f"It ended with {one_line(fault.exit)}."
    return ""


def _evidence(fault: Fault) -> list[tuple[str, str]]:
    parts = {
        "What happened": fault.message,
        "Hint": fault.hint,
        "It was sent": fault.sent,
        "It replied": fault.reply,
        "From its stderr": fault.stderr,
    }
    return [(label, printable(text).rstrip()) for label, text in parts.items() if text]
