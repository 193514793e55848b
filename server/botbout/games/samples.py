"""The sample bots: those of the built-in games, and one for any that lists its moves."""

from pathlib import Path

import botbout_samples
from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.registry import BUILT_IN
from botbout.support.text import shorten, suggest

SAMPLE_PREFIX = "sample:"
_FOLDER = Path(botbout_samples.__file__).parent
RANDOM_SAMPLE = _FOLDER / "any_game" / "random.py"
_RANDOM_FOR_TEXT = _FOLDER / "text_game" / "random.py"  # a function, since a text bot gets no list


def sample_paths(game: AnyGame) -> list[Path]:
    own = (_FOLDER / game.name.replace("-", "_")).glob("[!._]*") if game.name in BUILT_IN else ()
    paths = sorted(path for path in own if not path.name.endswith("~"))
    random = _RANDOM_FOR_TEXT if game.wire == "text" else RANDOM_SAMPLE
    return [*paths, random] if game.shows_legal_moves else paths


def sample_path(game: AnyGame, name: str) -> Path:
    samples = {path.stem: path for path in sample_paths(game)}
    if name in samples:
        return samples[name]
    advice = suggest(name, samples)
    if not samples:
        advice = "A game with shows_legal_moves = True has sample:random."
    raise InputError(f"{game.name} has no sample bot {shorten(name, 60)!r}. {advice}")


def usual_baselines(game: AnyGame) -> list[Path]:
    if own := BUILT_IN.get(game.name):
        return [sample_path(game, name) for name in own.baselines]
    return sample_paths(game)


def is_sample(path: Path) -> bool:
    return path.parent.parent == _FOLDER
