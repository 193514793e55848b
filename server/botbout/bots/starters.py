"""The bots that `botbout new` writes: a language's template, filled in with a game's part."""

import json
import re
import shlex
import textwrap
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.inspect import IntType, ListType, StrType, Type, UnionType, VarTupleType

from botbout.bots.languages import LANGUAGES
from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.builtin.starters import Count, Lookup, Starter
from botbout.games.examples import ExampleTurn, blank_turn, example_turn
from botbout.games.registry import BUILT_IN, read_rules
from botbout.support.text import suggest

if TYPE_CHECKING:
    import jinja2

_TEMPLATES = Path(__file__).with_name("languages")
_FILE_NAME = re.compile(r"\w[\w .+'()-]{0,59}")
_CUT_ESCAPE = re.compile(r"\\+(u[0-9a-f]{0,3})?(?=\.\.\.)")
_FILL_IN = (
    "this game does not list its legal moves, so work one out from the view and the rules. "
    "Until then it plays a blank one, and may forfeit."
)
_PLAIN_MOVE, _PLACEHOLDER = re.compile(r"[ -~]+"), "MOVE"  # any language spells it as JSON does
_WIDTH, _BARE_WIDTH = 100, 64  # of a comment. A bare starter is shown in half a window
_BLANK_MOVES = {"integer": 0, "number": 0, "string": "", "boolean": False, "array": []}

STARTER_LANGUAGES = [name for name in LANGUAGES if (_TEMPLATES / f"{name}.jinja").exists()]
_OTHER_SPELLINGS = {
    spelling.removeprefix("."): name
    for name in STARTER_LANGUAGES
    for spelling in (*LANGUAGES[name].suffixes, *LANGUAGES[name].spellings)
}


def language_named(spelling: str) -> str:
    return _OTHER_SPELLINGS.get(spelling.lower(), spelling.lower())


def starter(
    name: str, language: str, game: AnyGame, rules: Any = None, *, bare: bool = False
) -> tuple[str, str]:
    """The file name and the text of a small bot. Its comment shows a view under these rules.

    A `bare` one is its function alone, if its language has an adapter for that.
    """
    language = language_named(language)
    if language not in STARTER_LANGUAGES:
        advice = suggest(language, STARTER_LANGUAGES)
        raise InputError(f"There is no template for {language!r}. {advice}")
    suffix = LANGUAGES[language].suffixes[0]
    stem = name[: -len(suffix)] if name.lower().endswith(suffix) else name
    if not _FILE_NAME.fullmatch(stem):
        raise InputError(
            f"{name!r} can't be a bot's name. Use up to 60 letters, digits, spaces, '-' and '_'."
        )
    rules = read_rules(game, {}) if rules is None else rules
    return stem + suffix, _render(language, game, example_turn(game, rules), bare=bare)


def every_starter(game: AnyGame, rules: Any) -> list[tuple[str, str]]:
    """What `starter` gives for these rules and for the defaults, but for names and comments."""
    examples = [blank_turn(game)]
    if game.wire == "text" and game.shows_legal_moves:  # only then is an example's move in the code
        examples = [example_turn(game, each) for each in (rules, read_rules(game, {}))]
    return [
        (f"bot{LANGUAGES[language].suffixes[0]}", _render(language, game, example, bare=bare))
        for example in examples
        for language in STARTER_LANGUAGES
        for bare in (False, True)
    ]


@cache
def _compiled(template: str) -> "jinja2.Template":
    import jinja2  # slow to import, and most commands write no starter

    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "as_string": json.dumps,
        "as_word": shlex.quote,
        "as_python": lambda move: ascii(json.loads(move)),
    }
    return environment.from_string((_TEMPLATES / f"{template}.jinja").read_text("utf-8"))


def _render(language: str, game: AnyGame, example: ExampleTurn, *, bare: bool) -> str:
    function = f"{language}-function"
    whole = f"text/{language}" if game.wire == "text" else language
    template = function if bare and (_TEMPLATES / f"{function}.jinja").exists() else whole
    own, width = BUILT_IN.get(game.name), _BARE_WIDTH if bare else _WIDTH
    # A plug-in's subclass may have other moves, so only the very game will do.
    part = own.starter if own is not None and own is game else None
    choice = part and part.choice
    fields = msgspec.structs.fields(part.view) if part else ()
    return _compiled(template).render(
        game=re.sub(r"[^\w :.+-]", "_", game.name),
        comment=partial(_comment, example, part, width, template.startswith("text/")),
        move=example.move if _PLAIN_MOVE.fullmatch(example.move or "") else _PLACEHOLDER,
        lookup=choice if isinstance(choice, Lookup) else None,
        count=choice if isinstance(choice, Count) else None,
        legal=not part and example.legal is not None,
        fixed=json.dumps(_blank_move(example)),
        fields={each.encode_name: _shape(msgspec.inspect.type_info(each.type)) for each in fields},
    )


def _blank_move(example: ExampleTurn) -> object:
    kind = re.match(r'\{"type":"(\w+)"', example.move_schema)
    return _BLANK_MOVES.get(kind[1] if kind else "", {})


def _comment(
    example: ExampleTurn, part: Starter | None, width: int, prints_text: bool, start: str
) -> str:
    def data(*lines: str) -> list[str]:
        # Java reads \\u even in a comment, and refuses one that was cut short.
        return [start + _CUT_ESCAPE.sub("", line) for line in lines]

    wrap = textwrap.TextWrapper(width, start, start, break_on_hyphens=False).wrap
    lines = [*wrap("A view looks like this:"), *data(*example.view)]
    if example.first_view not in (None, example.view):
        lines += [*wrap("The very first looks like this:"), *data(*example.first_view or ())]
    if part:
        return "\n".join([*lines, *wrap(part.note), *wrap(f"CHANGE THIS: {part.idea}")])
    if prints_text:
        idea = "it plays the same line in every turn, and forfeits when that is no legal move."
    elif example.legal is not None:
        lines += data(f"The legal moves, beside it: {example.legal}")
        idea = "it plays a legal move at random."
    else:
        lines += data(f"A move has this JSON Schema: {example.move_schema}")
        idea = _FILL_IN
    return "\n".join([*lines, *wrap(f"CHANGE THIS: {idea}")])


def _shape(kind: Type) -> str:
    """For a language that declares the view's fields."""
    match kind:
        case StrType() | UnionType(types=(StrType(), *_)):
            return "text"
        case IntType():
            return "number"
        case ListType(item_type=IntType()) | VarTupleType(item_type=IntType()):
            return "numbers"
    return "other"
