"""Remembers which games this user has let run outside the sandbox, and so with their rights."""

import os
from pathlib import Path

from botbout.model.records import GameRef

_unrecorded: set[str] = set()  # digests


def remember(game: GameRef) -> None:
    try:
        _mark(game).parent.mkdir(0o700, parents=True, exist_ok=True)
        _mark(game).touch()
    except OSError:  # the next command will ask for --trust-game
        _unrecorded.add(game.digest)


def was_run(game: GameRef) -> bool:
    return game.digest in _unrecorded or os.path.isfile(_mark(game))


def _mark(game: GameRef) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "botbout", "games", game.digest)
