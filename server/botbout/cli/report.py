"""`botbout report`."""

from botbout.cli.flags import StoredFlags, Switch, database_url
from botbout.cli.terminal import say


def report(
    *,
    logs: Switch = False,
    game: str | None = None,
    trust_game: Switch = False,
    flags: StoredFlags | None = None,
) -> None:
    """Write a stored tournament's pages again, finished or not.

    Parameters
    ----------
    logs
        Also write pages in --out/private, with the bots' stderr and why entries were rejected.
    game
        Where the game's file is now, for results that hold no copy of it.
    trust_game
        Run the game that the results hold, though you have not run it before. It is not sandboxed.
    """
    from botbout.commands.publishing import publish
    from botbout.tournament.results import open_results
    from botbout.tournament.stored_game import GameChoice

    flags = flags or StoredFlags()
    with open_results(flags.out, database_url(flags.database), flags.tournament) as results:
        choice, is_named = GameChoice(game, trust_game), flags.tournament is not None
        written = publish(results, flags.out, logs=logs, game=choice, to_front=is_named)
    say(f"Wrote {written.front_page}.")
