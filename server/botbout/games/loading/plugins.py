"""Imports an organiser's own game, which is trusted code, and checks its parts."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import msgspec

from botbout.errors import InputError
from botbout.games.api import AnyGame, Game
from botbout.games.loading.copies import main_file_of
from botbout.games.loading.importing import is_library, new_module
from botbout.games.loading.lone_files import modules_beside
from botbout.games.loading.packing import MAIN, own_files
from botbout.model.ordering import ORDERS
from botbout.model.records import GameRef
from botbout.model.terms import MOST_USUAL_REPEATS
from botbout.support.text import one_line, shorten

_ENTRY_POINT_GROUP = "botbout.games"
_PARTS = {name for name in (*vars(Game), *Game.__annotations__) if not name.startswith("_")}


def load_copy(game: GameRef) -> AnyGame:
    main, place = main_file_of(game), Path(game.place)
    original = place if place.suffix.lower() == ".py" else place / MAIN
    return _load(main, original, main.parent.rglob("*.py"))


def load_recorded_path(path: Path) -> AnyGame:
    """The game of an older store, which has no copy of it. It runs where it lies."""
    return _load(path, path, modules_beside(path))


def _load(main: Path, original: Path, modules: Iterable[Path]) -> AnyGame:
    """Messages and tracebacks name the `original`, since that is the file to mend."""
    origin = f"The game file {original}"
    try:
        source = main.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no game file {original}. Check the path.") from None
    except OSError as error:
        raise InputError(f"{origin} can't be read: {error.strerror}. Check the path.") from None
    names = {each.relative_to(main.parent).parts[0].removesuffix(".py") for each in modules}
    own = {name for name in (original.stem, *names) if not is_library(name, original.parent)}
    module = new_module(main, original, own)
    was_on_path = str(main.parent) in sys.path
    try:
        exec(compile(source, str(original), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        cause = _explain(error, original).replace(str(main.parent), str(original.parent))
        raise InputError(f"{origin} failed on import{cause}") from error
    finally:
        if not was_on_path:  # many scripts add it, and another game would then find these modules
            sys.path[:] = [each for each in sys.path if each != str(main.parent)]
    game = _playable(module, origin)
    if wrong := _wrong_options(game, origin):
        # A release let these pass, and what it stored must open. The game may use the attributes
        # itself, so they are left as they are, and we read a stand-in that has the defaults.
        parts = {name: getattr(game, name) for name in _PARTS if name not in wrong}
        parts["_botbout_refusal"] = " ".join(wrong.values())
        game = type(type(game).__name__, (Game,), parts)()
    return game


def refuse_if_only_for_stores(game: AnyGame) -> None:
    if refusal := getattr(game, "_botbout_refusal", None):
        raise InputError(refusal)


def installed_names() -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=_ENTRY_POINT_GROUP).names)


def load_installed(name: str) -> AnyGame:
    from importlib.metadata import entry_points

    entry = entry_points(group=_ENTRY_POINT_GROUP)[name]
    origin = f"The installed game {name} ({entry.value})"
    try:
        found = entry.load()
    except (Exception, SystemExit) as error:
        raise InputError(f"{origin} failed on import{_explain(error)}") from error
    return as_game(found, origin)


def source_of_installed(name: str, game: AnyGame) -> str:
    """A hash of the game's code, its package's version, and a hash of its other files."""
    from importlib.metadata import entry_points

    top = sys.modules[type(game).__module__.partition(".")[0]]
    files = [each for folder in getattr(top, "__path__", ()) for each in own_files(Path(folder))]
    files = [each for each in files or [Path(top.__file__ or "")] if each.is_file()]
    code, data = (
        hashlib.sha256(
            b"\0".join(each.read_bytes() for each in files if (each.suffix == ".py") == is_code)
        ).hexdigest()[:16]
        for is_code in (True, False)
    )
    package = entry_points(group=_ENTRY_POINT_GROUP)[name].dist
    return f"{code} {package and package.version} {data}"


def as_game(found: object, origin: str) -> AnyGame:
    """The game that a module, a class or an instance stands for, once its parts are checked."""
    game = _playable(found, origin)
    if wrong := _wrong_options(game, origin):
        raise InputError(" ".join(wrong.values()))
    return game


def _playable(found: object, origin: str) -> AnyGame:
    if isinstance(found, ModuleType):
        found = _only_game_class(found, origin)
    if isinstance(found, type) and issubclass(found, Game):
        if lacking := sorted(found.__abstractmethods__):
            raise InputError(f"{origin} lacks {', '.join(lacking)}. Add that to {found.__name__}.")
        try:
            found = found()
        except Exception as error:
            raise InputError(f"{origin} failed when it was created{_explain(error)}") from error
    if not isinstance(found, Game):
        raise InputError(f"{origin} is not a game. It must be a subclass of botbout.games.Game.")
    _check_attributes(found, origin)
    return found


def _only_game_class(module: ModuleType, origin: str) -> type:
    defined = {
        value
        for value in vars(module).values()
        if inspect.isclass(value)
        and issubclass(value, Game)
        and value.__module__ == module.__name__
    }
    games = [game for game in defined if not inspect.isabstract(game)] or list(defined)
    if not games:
        raise InputError(f"{origin} holds no game. Define a subclass of botbout.games.Game in it.")
    if len(games) > 1:
        names = ", ".join(sorted(game.__name__ for game in games))
        raise InputError(f"{origin} holds several games: {names}. Give each a file of its own.")
    return games[0]


def _check_attributes(game: AnyGame, origin: str) -> None:
    if lacking := [name for name in ("name", "rules_type", "move_type") if not hasattr(game, name)]:
        raise InputError(f"{origin} lacks {', '.join(lacking)}. Set that in {type(game).__name__}.")
    if not isinstance(game.name, str) or not game.name:
        raise InputError(f"{origin} has the name {game.name!r}. Give it a word as its name.")
    if not isinstance(game.version, int):
        raise InputError(f"{origin} has the version {game.version!r}. Make it a whole number.")
    if not callable(game.seats):
        raise InputError(
            f"{origin} has seats = {game.seats!r}. Make it a method: seats(self, rules)."
        )
    if not (inspect.isclass(game.rules_type) and issubclass(game.rules_type, msgspec.Struct)):
        raise InputError(f"{origin} has a wrong rules_type. Make it a subclass of msgspec.Struct.")
    try:
        rules = msgspec.structs.fields(game.rules_type)
        msgspec.json.Decoder(tuple[game.rules_type, game.move_type])  # type: ignore[name-defined]
    except Exception as error:
        raise InputError(f"{origin} has a type that msgspec can't read{_explain(error)}") from error
    if required := [rule.name for rule in rules if rule.required]:
        raise InputError(f"{origin} has no default for the rule {required[0]}. Give it one.")
    # A slip here would tell the bots a secret.
    if not set(game.private_rules) <= {rule.encode_name for rule in rules}:
        raise InputError(
            f"{origin} has private_rules = {game.private_rules!r}. "
            "Make it a tuple of the names of its rules."
        )


def _wrong_options(game: AnyGame, origin: str) -> dict[str, str]:
    """A refusal for each wrong attribute that has no bearing on a stored result."""
    repeats = game.default_repeats
    wanted = {
        "title": (isinstance(game.title, str), "a string"),
        "description": (isinstance(game.description, str | None), "a string"),
        "order": (game.order in ORDERS, '"points", "wins" or "score"'),
        "default_repeats": (
            repeats is None or (type(repeats) is int and 1 <= repeats <= MOST_USUAL_REPEATS),
            f"a whole number from 1 to {MOST_USUAL_REPEATS:,}",
        ),
        "shows_legal_moves": (isinstance(game.shows_legal_moves, bool), "True or False"),
        "wire": (
            game.wire == "json" or (game.wire == "text" and game.move_type is str),
            '"json", or "text" with move_type = str',
        ),
    }
    return {
        name: f"{origin} has {name} = {shorten(repr(getattr(game, name)), 60)}. "
        f"Make it {right}, or rename it if it means something else."
        for name, (is_right, right) in wanted.items()
        if not is_right
    }


def _explain(error: BaseException, path: Path | None = None) -> str:
    """The end of a sentence: the last line of `path` that was running, and the exception."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    place = f" (line {lines[-1]})" if lines else ""
    return f"{place}: {type(error).__name__}: {one_line(str(error))}"
