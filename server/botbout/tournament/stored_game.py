"""The game that a stored tournament was played under, and whether it may run here."""

import os
from typing import NamedTuple

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.loading.copies import has_copy, is_program
from botbout.games.loading.packing import MANIFEST, unzipped
from botbout.games.loading.trust import remember, remember_choice, was_chosen, was_run
from botbout.games.programs.hosting import host_as_admitted
from botbout.games.registry import find_game, load_game
from botbout.model.records import GameRef
from botbout.model.terms import Terms
from botbout.store import Store
from botbout.support.notices import notify
from botbout.support.text import one_line


class UntrustedGame(InputError):
    """A stored game that this user has neither run before nor allowed."""


class GameChoice(NamedTuple):
    """What the user said about a stored tournament's game."""

    moved_to: str | None = None  # --game
    trusted: bool = False  # --trust-game
    is_unconfined: bool = False  # its matches are to be played with no sandbox


NOTHING_SAID = GameChoice()


def stored_game(store: Store, terms: Terms, choice: GameChoice = NOTHING_SAID) -> AnyGame:
    game = terms.game_ref
    if not game.digest:
        _check_trusted_path(game, choice)
        return _without_copy(game, choice.moved_to)
    if choice.moved_to and find_game(choice.moved_to).digest != game.digest:
        notify("The files that --game gives did not play this tournament. Its stored copy is used.")
    check_trusted(store, terms, choice)
    store.unpack_game(game)
    host_as_admitted(game, terms.game_entry_point)
    return load_game(game)


def check_trusted(store: Store, terms: Terms, choice: GameChoice) -> None:
    """A program needs no trust, as long as it has a sandbox."""
    game = terms.game_ref
    if not game.digest or was_run(game):
        return None
    if choice.trusted:
        return remember(game)
    if has_copy(game) and not is_program(game):  # this process has loaded it
        return None
    if not (is_program(game) or MANIFEST in unzipped(store.bundle(game.digest), game.digest)):
        why = "that you have not run. It is Python code, and would run outside the sandbox"
    elif choice.is_unconfined:
        why = "that you have not run without a sandbox. With the level none, it would run"
    else:
        return None
    raise UntrustedGame(
        f"These results hold a version of the game {one_line(terms.game_name)} {why} with your "
        "rights. If you trust whoever made it, add --trust-game (in Python, trust_game=True)."
    )


def _check_trusted_path(game: GameRef, choice: GameChoice) -> None:
    """Whoever made the results chose that path, and may have put a file there."""
    if choice.moved_to or not game.has_files or not os.path.exists(game.place):
        return
    if choice.trusted:
        remember_choice("--game", os.path.abspath(game.place))
    if not was_chosen("--game", os.path.abspath(game.place)):
        raise UntrustedGame(
            f"These results name the game {one_line(game.place)}, which you have not chosen here. "
            "It is Python code, and would run outside the sandbox with your rights. If you trust "
            "that file, add --trust-game once (in Python, trust_game=True)."
        )


def _without_copy(game: GameRef, moved_to: str | None) -> AnyGame:
    """An installed game, or the file whose path an older store recorded."""
    try:
        if moved_to and moved_to.lower().endswith(".py"):
            return load_game(GameRef(os.path.abspath(os.path.expanduser(moved_to))))
        return load_game(moved_to or game)
    except InputError as error:
        raise InputError(f"{error} If the game's file has moved, give it with --game.") from None
