"""What entrants read about an OpenSpiel game. A game's rule book is `NAME.md` in this folder."""

import re
import tomllib
from functools import cache
from pathlib import Path
from urllib.parse import quote

from msgspec import Meta

_FOLDER = Path(__file__).parent
_LIST_OF_GAMES = "https://openspiel.readthedocs.io/en/latest/games.html"
_SOURCES = "https://github.com/google-deepmind/open_spiel/tree/master/open_spiel/games"

_NO_RULE_BOOK = """\
botbout has no rules for {title}, and no key to its view. Look for them in
[its entry in OpenSpiel's list of games]({entry}) and in [its source]({source}).
The higher score wins.
"""
_FOR_EVERY_GAME = """
### In each turn

This is the game `{name}` of the [OpenSpiel](https://github.com/google-deepmind/open_spiel)
library, which calls a move an action. Play one of the whole numbers in `legal`, and not its name.
The rounds of a result or a replay count the moves, and not rounds of betting or tricks.

| View | Meaning |
| --- | --- |
| `observation` | what this bot can see, as text |
| `legal` | the moves that it may play |
| `names` | their names, in the same order |
| `{history}` | {meaning} |

A bot that forfeits ranks last. If two or more others are left, they play on, and its seat plays at
random.
"""
_HISTORY = {
    "actions": "all moves since this bot was last asked: its own, the others' and chance's",
    "information_state": "what it knows of the match so far, as text",
    "observations": "what it saw in each round that was played without it since its last turn",
}


def description(name: str, title: str, history: str) -> str:
    """In Markdown. `history` is the field of the view that tells what has happened."""
    if name in _parameters():
        rules = (_FOLDER / f"{name}.md").read_text("utf-8")
    else:
        folder = _source_folder(name)
        entry = _entry(title, folder)
        rules = _NO_RULE_BOOK.format(title=title, entry=entry, source=f"{_SOURCES}/{folder}")
    return rules + _FOR_EVERY_GAME.format(name=name, history=history, meaning=_HISTORY[history])


def parameter_words(name: str, parameter: str) -> Meta:
    words = _parameters().get(name, {}).get(parameter, [])
    return Meta(title=words[0] if words else None, description=" ".join(words[1:]) or None)


@cache
def _parameters() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((_FOLDER / "parameters.toml").read_text("utf-8"))


def _source_folder(name: str) -> str:
    """A variant lies in the folder of its game."""
    if name.startswith("matrix_"):
        return "matrix_games"
    return re.sub(r"^repeated_|_ir$|_4p$", "", name)


def _entry(title: str, folder: str) -> str:
    """The list may call a game by either name. A browser scrolls to the first that it finds."""
    names = (quote(each).replace("-", "%2D") for each in (title, folder.replace("_", " ")))
    return f"{_LIST_OF_GAMES}#{folder.replace('_', '-')}:~:text={'&text='.join(names)}"
