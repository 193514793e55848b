"""`botbout match`."""

from botbout.cli.flags import PlayFlags, given_settings
from botbout.cli.terminal import notify, print_json, run_quietly


def match(*bots: str, flags: PlayFlags | None = None) -> None:
    """Play one match, and store nothing.

    Parameters
    ----------
    bots
        One for each seat, in order. sample:champion names a sample bot.
    """
    from botbout.cli.show_match import show_match
    from botbout.settings import read_settings
    from botbout.single_match import play_single_match

    settings = read_settings(given_settings(flags))
    summary, result = run_quietly(lambda: play_single_match(bots, settings, notify))
    for seat in result.seats:
        if settings.trace and seat.log:
            notify(f"The stderr of {seat.bot}:\n{seat.log.rstrip()}")
    if settings.json:
        print_json(summary)
    else:
        show_match(summary)
