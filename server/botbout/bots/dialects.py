"""The ways to write a bot, and the signs by which a file's outline shows each."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from botbout.bots.outline import Outline
from botbout.games.openspiel import CHESS
from botbout.model.uci import UCI

ADAPTERS = Path(__file__).with_name("adapters")

_PYTHON_FUNCTION, _JAVASCRIPT_FUNCTION = "choose_move", "chooseMove"
# Where Kaggle puts an agent's files. Here they are in its working folder.
_KAGGLE_FOLDER = re.compile(rb"""(?<=["'])/kaggle(_simulations/agent|/working)\b""")

Sign = Callable[[Outline], bool]


class Dialect(NamedTuple):
    """A way to write a bot: for our wire protocol, as one function, or for another runner."""

    title: str
    language: str | None = None
    game: str | None = None
    adapter: str | None = None  # a file in `adapters/`, which speaks the wire protocol for the bot
    function: str | None = None  # the name of the one that is the whole bot
    sign: Sign | None = None
    faint_sign: Sign | None = None  # it counts only in its own game, and if nothing else shows
    is_one_file: bool = False  # so its signs mean nothing in a module that the entry imports
    entry: str | None = None  # what its runner calls the bot's file
    runner_file: str | None = None  # the runner itself, which people keep beside their bots
    runtime: str | None = None  # if not the language's first
    edit: Callable[[bytes], bytes] | None = None  # is applied to each Python file


def _outranks(outline: Outline, theirs: list[str], ours: str = _PYTHON_FUNCTION) -> bool:
    """A file that has our function too is another runner's only if that is a helper of theirs."""
    return ours not in outline.globals or outline.reaches(theirs, ours)


def _is_softwire_js(outline: Outline) -> bool:
    defines = "makeMove" in outline.functions
    return defines and _outranks(outline, ["makeMove"], _JAVASCRIPT_FUNCTION)


def _is_dynamitejs(outline: Outline) -> bool:
    return _is_softwire_js(outline) and bool(outline.names & {"myMove", "opponentMove"})


def _is_softwire_python(outline: Outline) -> bool:
    return "make_move" in outline.functions and _outranks(outline, ["make_move"])


def _is_iarena(outline: Outline) -> bool:
    names_it = bool(outline.names & {"IArena", "IPlayer", "HighestCardMovement"})
    has_player = "PLAYER" in outline.globals and "play" in outline.functions
    return (names_it or has_player) and _outranks(outline, ["play"])


def _is_kaggle(outline: Outline) -> bool:
    agents = [
        name
        for name, parameters in outline.parameters.items()
        if re.fullmatch(r"_?obs\w* _?(c|c(on)?f\w*)", " ".join(parameters[:2]))
    ]
    if _PYTHON_FUNCTION in outline.globals:  # what the file calls by itself is a trial of that
        agents = [name for name in agents if name not in outline.read_globals]
    has_agent = bool(agents) and _outranks(outline, agents)
    return has_agent or (bool(outline.functions) and "lastOpponentAction" in outline.names)


def _is_rpscontest(outline: Outline) -> bool:
    is_a_trial = _PYTHON_FUNCTION in outline.globals and "input" in outline.globals
    return "output" in outline.globals and "input" in outline.read_globals and not is_a_trial


def _sets_output(outline: Outline) -> bool:
    """With no `input`, a file that ends in a function leaves it to Kaggle to call that."""
    return "output" in outline.globals and (
        "input" in outline.names or outline.globals[-1] not in outline.functions
    )


def _could_be_an_agent(outline: Outline) -> bool:
    tries_it_out = bool(outline.parameters) and "kaggle_environments" in outline.names
    return (outline.returns_a_value or tries_it_out) and not _sets_output(outline)


# By the name that `format` has in bot.toml. Of two that show in one game, the first wins.
DIALECTS = {
    "wire": Dialect("wire protocol"),
    UCI: Dialect("UCI", game=CHESS),
    "python-function": Dialect(
        "Python function", "python", adapter="choose_move.py", function=_PYTHON_FUNCTION
    ),
    "javascript-function": Dialect(
        "JavaScript function",
        "javascript",
        adapter="choose_move.cjs",
        function=_JAVASCRIPT_FUNCTION,
    ),
    "dynamitejs": Dialect(
        "DynamiteJS", "javascript", "dynamite", "make_move.cjs", sign=_is_dynamitejs
    ),
    "softwire-js": Dialect(
        "Softwire JavaScript",
        "javascript",
        "dynamite",
        "make_move.cjs",
        sign=_is_softwire_js,
        runner_file="dynamite-cli.js",
    ),
    "iarena": Dialect("IArena", "python", "highest-card", "iarena.py", sign=_is_iarena),
    "kaggle": Dialect(
        "Kaggle",
        "python",
        "rps",
        "kaggle.py",
        sign=_is_kaggle,
        faint_sign=_could_be_an_agent,
        entry="submission.py",
        edit=partial(_KAGGLE_FOLDER.sub, b"."),
    ),
    "softwire-python": Dialect(
        "Softwire Python",
        "python",
        "dynamite",
        "softwire.py",
        sign=_is_softwire_python,
        runner_file="bot_runner.py",
    ),
    "rpscontest": Dialect(
        "rpscontest.com",
        "python",
        "rps",
        "python2.py",
        sign=_is_rpscontest,
        faint_sign=_sets_output,
        is_one_file=True,
        runner_file="rpsrunner.py",
        runtime="python2",
    ),
}
RUNNER_FILE = "|".join(
    re.escape(each.runner_file) for each in DIALECTS.values() if each.runner_file
)


def dialects_of(language: str) -> dict[str, Dialect]:
    return {name: each for name, each in DIALECTS.items() if each.language == language}


def function_of(language: str) -> str:
    """What a bot of one function is called in that language, if it has such bots."""
    return next((each.function for each in dialects_of(language).values() if each.function), "")
