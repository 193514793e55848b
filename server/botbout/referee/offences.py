"""What a bot did wrong, in words, with a hint at the usual cause."""

import signal
from contextlib import suppress

from botbout.games.players import Offence
from botbout.model.records import Topic
from botbout.referee.clock import MS, Clock, Overrun
from botbout.sandbox import Quota
from botbout.sandbox.box import Excess
from botbout_protocol.framing import MAX_LINE_BYTES


def line_too_long() -> Offence:
    message = f"it wrote a line of more than {MAX_LINE_BYTES // 1024} KiB"
    return Offence("protocol_error", message, "End each reply with a newline, and log to stderr.")


def over_quota(excess: Excess, quota: Quota) -> Offence:
    if excess == "processes":
        message = f"it was ended for having more than {quota.processes} processes and threads"
        return Offence("crash", message, "A bot has one core, so more threads gain nothing.")
    if excess == "scratch":
        message = f"it was ended for keeping more than {quota.scratch_mb} MiB in $TMPDIR"
        return Offence("crash", message, "The limit is for all its files together.")
    if excess == "files":
        message = f"it was ended for keeping more than {quota.files:,} files in $TMPDIR"
        return Offence("crash", message, "Keep its notes in a few files, or in memory.")
    if excess == "closed":
        message = "it was ended for a folder in $TMPDIR that can't be listed"
        return Offence("crash", message, "Leave its folders readable, and don't nest them deeply.")
    message = f"it used more than {quota.memory_mb} MiB of memory"
    hint = "The limit is for all its processes together, with their libraries and their data."
    return Offence("memory", message, hint, operator_hint=f"{hint} --memory-mb sets it.")


def describe_exit(status: int) -> str:
    with suppress(ValueError):
        return f"signal {signal.Signals(status - 128).name}"
    return f"status {status}"


def timeout(
    overrun: Overrun,
    clock: Clock,
    *,
    starting: bool,
    by_wall_time: bool,
    unread: bool,
    unfinished_line: bool,
) -> Offence:
    cpu = f"it used {clock.move_cpu // MS} ms of CPU"
    limit = clock.move_limit // MS
    if overrun == "backstop":
        message = f"it reached the wall-clock backstop ({cpu} in {clock.move_wall // MS} ms)"
        return Offence("timeout", message, "It hangs, as in a wait for a disk or a child process.")
    if overrun == "match":
        message = f"it used up its {clock.match_limit // MS} ms for the whole match"
        hint = "Do less work in each move. In JSON, each turn's time_left_ms says what remains."
        return Offence("timeout", message, hint)
    topic: Topic | None = None
    operator_hint = ""
    if unread:
        cause, hint = "has stopped reading its input", "Read each question before its reply."
    elif unfinished_line:
        cause, hint = "left a line unfinished", "End each reply with a newline."
    elif by_wall_time:
        cause = "had child processes that nobody waited for"
        hint = "Wait for each child process. Otherwise all the bot's wall time counts here."
    elif 2 * clock.move_cpu > clock.move:
        cause = "was busy"
        hint = (
            "Look for a loop or a recursion that never ends, or do less work for each move. "
            "Work between its moves counts too."
        )
        if starting:
            hint = "Do less work before the first reply."
            operator_hint = f"{hint} --startup-ms sets the limit."
    else:
        cause, topic = "was idle", "flush"
        hint = "Sleeping counts too. Or the reply may be stuck in a buffer, so flush each one."
        if starting:
            hint = f'The first line, "start", needs an answer too: {{"ready": true}}. {hint}'
    what = "reply to start" if starting else "reply"
    bank = (
        f" and what was left of its {clock.overage_limit // MS} ms of overage"
        if clock.overage_limit
        else ""
    )
    message = f"no {what} within {limit} ms{bank} ({cpu} and {cause})"
    return Offence("timeout", message, hint, topic=topic, operator_hint=operator_hint)
