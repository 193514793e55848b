"""The `Game` that a game.toml describes. Only its `start` needs the program."""

from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from functools import partial
from typing import Any, Self

import msgspec
from msgspec import Struct

from botbout.errors import InputError
from botbout.games.api import Game, State, default_title
from botbout.games.loading.copies import folder_of
from botbout.games.loading.packing import MANIFEST, is_private
from botbout.games.programs.hosting import Dialogue, open_dialogue
from botbout.games.programs.manifest import MOVE_TYPES, description_path, read_game_manifest
from botbout.games.programs.state import ProgramState, Script
from botbout.model.records import GameRef
from botbout.support.files import as_utf8
from botbout.support.text import decode, shorten

_SEEDS = 2**53  # JavaScript's numbers are exact below this
_MOST_DESCRIPTION_BYTES = 1024 * 1024


class ProgramGame(Game[Any, Any]):
    """A stored copy that has a game.toml. Raises InputError if that is wrong."""

    def __init__(self, stored: GameRef) -> None:
        self.manifest = read_game_manifest((folder_of(stored) / MANIFEST).read_bytes())
        self._open_dialogue: Callable[[], Dialogue] = partial(open_dialogue, stored)
        given = msgspec.structs.asdict(self.manifest)
        usual_moves = "string" if self.manifest.wire == "text" else "any"
        vars(self).update(
            {name: value for name, value in given.items() if name in Game.__annotations__},
            title=self.manifest.title or default_title(self.manifest.name),
            description=_description(stored, description_path(self.manifest)),
            move_type=MOVE_TYPES[self.manifest.move_type or usual_moves],
            rules_type=_rules_type(self.manifest.rules),
        )

    def run_by(self, opener: Callable[[], Dialogue]) -> Self:
        """The same game, whose matches get their program from `opener`."""
        game = copy(self)
        game._open_dialogue = opener
        return game

    def seats(self, rules: Any) -> int:
        return self.manifest.seats

    def max_turns(self, rules: Any) -> int:
        return self.manifest.max_rounds

    def start(self, rules: Any, seed: int) -> State[Any]:
        start = {"type": "start", "seed": seed % _SEEDS, "rules": rules, "seats": self.seats(rules)}
        return ProgramState(Script(self.manifest, self._open_dialogue), start)


def _description(stored: GameRef, path: str | None) -> str | None:
    if path is None:
        return None
    # By listing, since a stranger's game.toml may name any path of this machine.
    folder = folder_of(stored)
    file = next((each for each in folder.rglob("*") if each == folder / as_utf8(path)), None)
    if file is None or not file.is_file() or path.startswith("/") or is_private(path):
        raise InputError(
            f"{MANIFEST} has description = {shorten(path, 60)!r}, but the game has no such file "
            "outside private/. Give the name of a Markdown file with its rules."
        )
    if file.stat().st_size > _MOST_DESCRIPTION_BYTES:
        raise InputError(f"The game's description, {path!r}, is larger than 1 MiB. Shorten it.")
    return decode(file.read_bytes())


def _rules_type(defaults: Mapping[str, Any]) -> type[Struct]:
    """Each rule takes values of its default's type. Any text may name one."""
    fields, names = [], {}
    for place, (name, default) in enumerate(defaults.items()):
        attribute = name if name.isidentifier() and name[0] != "_" else f"_rule_{place}"
        names[attribute] = name
        fresh = msgspec.field(default_factory=partial(deepcopy, default))
        fields.append((attribute, type(default), fresh))
    return msgspec.defstruct("Rules", fields, frozen=True, rename=names)
