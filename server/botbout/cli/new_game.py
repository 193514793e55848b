"""`botbout new-game`."""

import os
import re
from pathlib import Path

from botbout.cli.new_files import write_new_files
from botbout.cli.terminal import say
from botbout.errors import InputError
from botbout.games.registry import BUILT_IN
from botbout.support.text import shell_command, shorten, suggest

_TEMPLATES = Path(__file__).parents[1] / "games" / "templates"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9 _-]{0,39}")
_MAINS = {"javascript": "game.js", "java": "Game.java", "cpp": "game.cpp", "rust": "game.rs"}
_LANGUAGES = ("python", *_MAINS)


def new_game(name: str, /, *, language: str = "python") -> None:
    """Write a small working game with a picture.

    Parameters
    ----------
    name
        The game's name. It may begin with a folder, as in games/maze.
    language
        python, for one file and its test. Or javascript, java, cpp or rust, for a folder.
    """
    from botbout.bots.starters import language_named

    if (chosen := language_named(language)) not in _LANGUAGES:
        advice = suggest(language, _LANGUAGES)
        raise InputError(f"There is no template of a game for {shorten(language, 40)!r}. {advice}")
    stem = Path(name).name.removesuffix(".py")
    if not _NAME.fullmatch(stem):
        raise InputError(
            f"{stem!r} can't be a game's name. Begin with a letter, and use up to 40 letters "
            "from a to z, digits, '-' and '_'."
        )
    if (game := "-".join(re.findall(r"[a-z0-9]+", stem.lower()))) in BUILT_IN:
        raise InputError(f"{game} is a built-in game. Choose another name.")
    if chosen == "python":
        place = main = Path(name).with_name(f"{stem}.py")
        beside = place.with_name(f"test_{game.replace('-', '_')}.py")
        templates = {main: _TEMPLATES / "game.py.txt", beside: _TEMPLATES / "test.py.txt"}
    else:
        place = Path(name).with_name(stem)
        if os.path.lexists(place):  # a game brings all that is in its folder
            raise InputError(f"Can't write {str(place)!r}: it exists already. Choose another name.")
        main, beside = place / _MAINS[chosen], place / "game.toml"
        shared = (_TEMPLATES / "game.toml.txt", _TEMPLATES / "rules.md.txt")
        templates = {place / t.stem: t for t in (*shared, *(_TEMPLATES / chosen).glob("*.txt"))}

    def filled(template: Path) -> str:
        text = template.read_text("utf-8")
        return text.replace("{{ name }}", game).replace("{{ file }}", main.name)

    write_new_files({path: filled(template) for path, template in templates.items()})
    quoted = shell_command(str(place))
    say(f"Wrote {main}, which is noughts and crosses for you to change, and {beside}.")
    say(f"Check it: botbout check-game {quoted}")
    say(f"Watch it: botbout run --game {quoted}")
