"""`botbout match`."""

import time
from functools import partial

from botbout.cli.console import TerminalConsole
from botbout.cli.flags import PlayFlags, given_settings
from botbout.cli.terminal import print_json, run_quietly


def match(
    *bots: str, out: str | None = None, logs: bool | None = None, flags: PlayFlags | None = None
) -> None:
    """Play one match.

    Parameters
    ----------
    bots
        One for each seat, in order. sample:champion names a sample bot, and ada.py@depth=3 gives
        a bot that environment variable. human is you, at this terminal.
    out
        A folder in which to store it, for botbout replay and the report.
    logs
        Print the bots' stderr by round, and put it in that report.
    """
    began = time.monotonic()

    import msgspec

    from botbout.admission.settings import read_settings
    from botbout.cli.output.logs import show_log
    from botbout.cli.output.match import show_match, show_timing
    from botbout.commands.match import play_single_match
    from botbout.model.timing import timing_of

    settings = read_settings(given_settings(flags, out=out, logs=logs))
    job = partial(play_single_match, stored=out is not None, console=TerminalConsole())
    summary, result = run_quietly(lambda: job(bots, settings))
    for seat in result.seats:
        if settings.trace or logs:
            show_log(seat)
    names = [seat.bot for seat in result.seats]
    timing = timing_of(time.monotonic() - began, names, enumerate(result.seats))
    if settings.json:
        print_json(msgspec.to_builtins(summary) | {"timing": timing})
    else:
        show_match(summary)
        show_timing(timing)
