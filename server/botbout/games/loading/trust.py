"""Remembers what this user has let run outside the sandbox, and so with their rights."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from botbout.model.records import GameRef

_unrecorded: set[Path] = set()


def remember(game: GameRef) -> None:
    _note(_place("games", game.digest))


def was_run(game: GameRef) -> bool:
    return _is_noted(_place("games", game.digest))


def remember_choice(*words: str) -> None:
    """For a setting that results store, and that would run something when it is used again."""
    _note(_place_of_choice(words))


def was_chosen(*words: str) -> bool:
    return _is_noted(_place_of_choice(words))


def remember_runtimes(game: GameRef, runtimes: Mapping[str, str]) -> None:
    """Those with which this program was built, so that no replay takes a path from results."""
    if runtimes:
        _note(_place("runtimes", game.digest), json.dumps(with_lasting_paths(runtimes)))


def runtimes_of(game: GameRef) -> dict[str, str]:
    """Those last remembered, as far as they are still there."""
    with suppress(OSError, ValueError):
        data = _place("runtimes", game.digest).read_bytes()
        noted = msgspec.json.decode(data, type=dict[str, str])
        return {name: at for name, at in noted.items() if os.path.exists(at) or shutil.which(at)}
    return {}


def with_lasting_paths(runtimes: Mapping[str, str]) -> dict[str, str]:
    """They hold in another working folder."""
    paths = {name: os.path.expanduser(path) for name, path in runtimes.items()}
    return {name: os.path.abspath(at) if os.path.exists(at) else at for name, at in paths.items()}


def _note(place: Path, text: str = "") -> None:
    try:
        place.parent.mkdir(0o700, parents=True, exist_ok=True)
        place.write_text(text, encoding="utf-8")
    except OSError:  # the next command will ask for --trust-game
        _unrecorded.add(place)


def _is_noted(place: Path) -> bool:
    return place in _unrecorded or os.path.isfile(place)


def _place_of_choice(words: tuple[str, ...]) -> Path:
    return _place("choices", hashlib.sha256(json.dumps(words).encode()).hexdigest())


def _place(kind: str, name: str) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "botbout", kind, name)
