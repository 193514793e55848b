"""`botbout check-game`."""

import sys
from contextlib import redirect_stdout

from botbout.cli.flags import given_settings
from botbout.cli.terminal import say
from botbout.model.records import Level
from botbout.support.text import counted


def check_game(
    game: str,
    /,
    *,
    rule: list[str] | None = None,
    matches: int = 20,
    runtime: list[str] | None = None,
    sandbox: Level | None = None,
) -> None:
    """Play a game at random, to see that it keeps the promises that the referee relies on.

    Parameters
    ----------
    game
        Its .py file, its folder, or its name.
    rule
        KEY=VALUE. May be repeated.
    matches
        How many to play. Half of them have forfeits.
    runtime
        For a game that is a program: NAME=PATH of an interpreter or compiler. May be repeated.
    sandbox
        For a game that is a program. By default, the strongest that works here.
    """
    from botbout.admission.settings import agree_terms, read_settings
    from botbout.games import conformance
    from botbout.games.display.picture_text import picture_lines
    from botbout.games.programs.game import ProgramGame
    from botbout.games.registry import load_game

    with redirect_stdout(sys.stderr):
        given = given_settings(None, game=game, rule=rule, runtime=runtime, sandbox=sandbox)
        terms = agree_terms(read_settings(given))
        picture = conformance.check_and_draw(terms.game_ref, terms.rules, matches)
    found, names = load_game(terms.game_ref), [f"seat {seat}" for seat in range(terms.seats)]
    say(f"{found.name} passes, in {counted(matches, 'random match', 'random matches')}.")
    is_program = isinstance(found, ProgramGame)
    if is_program and not conformance.lists_moves(found, terms.rules):
        say(
            'Its positions have no "legal", so only its starts, its forfeits and its answers to '
            "wrong moves were checked. Add some legal moves, and whole matches are played."
        )
    if picture is None:
        how = (
            'its positions have a "picture"' if is_program else "its State's picture() returns one"
        )
        say(f"It draws no picture. If {how}, replays get a board.")
    else:
        say("\n  ".join(["The first of them ends like this:", *picture_lines(picture, names)]))
    if not found.shows_legal_moves:
        say(
            "Its turns list no legal moves. If they hold no secret, set shows_legal_moves = "
            f"{'true in game.toml' if is_program else 'True'}, "
            "and starters and sample:random can play it."
        )
