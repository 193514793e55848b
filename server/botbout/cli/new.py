"""`botbout new`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from botbout.cli.flags import GAME_HELP, terms_for
from botbout.cli.new_files import write_new_files
from botbout.games.registry import DEFAULT_GAME, load_game, read_rules
from botbout.support.systems import WAY_TO_LINUX
from botbout.support.text import one_line, shell_command

# By their templates, as importing them would slow every command's start.
_TEMPLATES = Path(__file__).parents[1].glob("bots/languages/*.jinja")
_LANGUAGES = sorted({path.stem.removesuffix("-function") for path in _TEMPLATES})


def new(
    name: str,
    *,
    language: Annotated[str, Parameter(help=f"{', '.join(_LANGUAGES)}.")] = "python",
    game: Annotated[str, Parameter(help=GAME_HELP, show_default=False)] = DEFAULT_GAME,
    rule: list[str] | None = None,
) -> None:
    """Write a small working bot, with a comment at the line to change.

    Parameters
    ----------
    name
        The bot's name. It may begin with a folder, as in bots/ada.
    rule
        KEY=VALUE, for the view that its comment shows. May be repeated.
    """
    from botbout.bots import starter

    with redirect_stdout(sys.stderr):
        terms = terms_for(game, rule)
        found = load_game(terms.game_ref)
        rules = read_rules(found, terms.rules)
        filename, text = starter(Path(name).name or name, language, found, rules)
    write_new_files({(path := Path(name).with_name(filename)): text})
    flags = [] if game == DEFAULT_GAME else ["--game", game]
    flags += [word for each in rule or () for word in ("--rule", each)]
    print(one_line(f"Wrote {path}. Edit it at CHANGE THIS."))
    print(f"{_how_to_try(path)} {shell_command(*flags)}".rstrip())


def _how_to_try(path: Path) -> str:
    if sys.platform == "win32":  # the command is for a Linux shell, where the path is another
        check = f"botbout check {shell_command(path.name)}"
        return f"To try it, {WAY_TO_LINUX}. There, in its folder: {check}"
    unconfined = "" if sys.platform == "linux" else " --sandbox none"
    return f"Try it: botbout check {shell_command(str(path))}{unconfined}"
