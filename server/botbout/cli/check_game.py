"""`botbout check-game`."""

import sys
from contextlib import redirect_stdout

from botbout.cli.flags import terms_for
from botbout.cli.terminal import say
from botbout.support.text import counted


def check_game(game: str, /, *, rule: list[str] | None = None, matches: int = 20) -> None:
    """Play a game at random, to see that it keeps the promises that the referee relies on.

    Parameters
    ----------
    game
        Its .py file, its folder, or its name.
    rule
        KEY=VALUE. May be repeated.
    matches
        How many to play. Half of them have forfeits.
    """
    from botbout.games import conformance
    from botbout.games.display.picture_text import picture_lines
    from botbout.games.registry import load_game

    with redirect_stdout(sys.stderr):
        terms = terms_for(game, rule)
        picture = conformance.check_and_draw(terms.game_ref, terms.rules, matches)
    found, names = load_game(terms.game_ref), [f"seat {seat}" for seat in range(terms.seats)]
    say(f"{found.name} passes, in {counted(matches, 'random match', 'random matches')}.")
    if picture is None:
        say("It draws no picture. If its State's picture() returns one, replays get a board.")
    else:
        say("\n  ".join(["The first of them ends like this:", *picture_lines(picture, names)]))
    if not found.shows_legal_moves:
        say(
            "Its turns list no legal moves. If they hold no secret, set shows_legal_moves = True, "
            "and starters and sample:random can play it."
        )
