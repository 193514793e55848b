"""One match, and its forfeits, in the terminal."""

from textwrap import indent

from botbout.cli.terminal import say
from botbout.model.summaries import Fault, Match
from botbout.model.timing import Timing
from botbout.support.notices import notify
from botbout.support.text import counted, json_text, one_line, shorten

_STDERR_LINES = 17  # all that a fault keeps of an error's report


def show_match(match: Match) -> None:
    width = max(len(one_line(seat.bot)) for seat in match.seats)
    for seat in sorted(match.seats, key=lambda seat: seat.rank):
        forfeit = f"  ({seat.fault.kind})" if seat.fault else ""
        say(f"{seat.rank}. {one_line(seat.bot):{width}}  {seat.score:>5}{forfeit}")
    rounds = counted(match.rounds, "round")
    say(f"{match.game}: {rounds}, sandbox {match.sandbox}, seed {match.seed}")
    if match.opening:
        say(f"The referee played the opening {shorten(json_text(match.opening), 400)}.")
    for seat in match.seats:
        if seat.fault:
            say()
            show_fault(seat.bot, seat.fault)


def show_timing(timing: Timing) -> None:
    charges = ", ".join(
        f"{each.bot} {each.time_ms:,.0f} ms (and {each.startup_ms:,.0f} ms to start)"
        for each in timing.bots
    )
    notify(one_line(f"It took {timing.seconds:,.1f} s. Charged for their moves: {charges}."))


def show_fault(bot: str, fault: Fault) -> None:
    when = f"in round {fault.round}" if fault.round else "at start-up"
    say(one_line(f"{bot} forfeits {when} ({fault.kind}): {fault.message}."))
    show_evidence(fault.sent, fault.reply, fault.stderr, fault.hint)
    if fault.command:
        say(f"  Play it again: {fault.command}")


def show_evidence(sent: str | None, reply: str | None, stderr: str, hint: str) -> None:
    for label, line in (("Sent", sent), ("Reply", reply)):
        if line is not None:
            say(f"  {label}: {one_line(shorten(line, 400))}")
    if stderr.strip():
        lines = [shorten(line, 200) for line in stderr.strip("\n").split("\n")[-_STDERR_LINES:]]
        say("  End of stderr:\n" + indent("\n".join(lines), "    | ", lambda _: True))
    if hint:
        say(f"  Hint: {one_line(hint)}")
