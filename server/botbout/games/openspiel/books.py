"""Chess openings as books have them: positions in EPD, and games in PGN."""

import re
from collections.abc import Iterator
from typing import Any

from botbout.games.openspiel import chess

_EPD = re.compile(r"((?:\S+ ){3}[^\s;]+)(?: (\d+) (\d+)\b)?(.*)")
_QUOTED = re.compile(r'"[^"]*"')
_PGN_TOKEN = re.compile(
    r"""\s*(?:
      (?P<result> 1-0 | 0-1 | 1/2-1/2 | 1/2 | ½-½ | \* )
    | \d+ (?![-\d]) \.* | e\.p\. | \$\d+ | \{[^}]*\} | [;%].* | [.…\ufeff\x1a]+
    | (?P<move> (?:\w|--)[-\w=+\#!?]* )
    | \[ \s* (?P<name>\w+) \s* "(?P<tag>.*?)" \s* \]
    | (?P<bracket> [()] )
    | [-+=/!?±∓⩲⩱∞]+
    | (?P<stray> \S )
    )""",
    re.VERBOSE,
)


class BadBook(ValueError):
    """What is wrong on one line of a book."""

    def __init__(self, line: int, cause: object) -> None:
        super().__init__(str(cause))
        self.line = line


def read_epd(text: str, game: Any) -> Iterator[list[Any]]:
    """`game` is the library's. Of a position's operations, only its two counters matter."""
    for number, line in enumerate(text.split("\n"), 1):
        line = " ".join(line.replace("\ufeff", "").split())  # books are joined with cat
        if line and not line.startswith(("#", ";", "%")):
            try:
                yield [str(_still_open(chess.at_position(game, _fen_of(line))))]
            except ValueError as error:
                raise BadBook(number, error) from None


def read_pgn(text: str, game: Any) -> Iterator[list[Any]]:
    """Each game's main line, after its FEN if it has one. A game with neither is passed over."""
    known: dict[tuple[str, str], int] = {}  # a book's lines share most of their moves
    usual_start = chess.USUAL_START * chess.is_chess960(game)
    for fen, moves in _games(text):
        place = fen or moves[0]
        try:
            start = " ".join(fen["tag"].split()) if fen else usual_start
            state = chess.at_position(game, start) if start else game.new_initial_state()
            opening: list[Any] = [str(state)] if start else []
            for place in moves:
                if (key := (str(state), place["move"])) not in known:
                    known[key] = chess.read_san(state, place["move"])
                opening.append(known[key])
                state.apply_action(known[key])
            _still_open(state)
        except ValueError as error:
            raise BadBook(_line_of(place), error) from None
        yield opening


def _fen_of(line: str) -> str:
    if not (found := _EPD.match(line)):
        return line
    position, quiet_moves, number, rest = found.groups()
    counters = dict(re.findall(r"\b(hmvc|fmvn) (\d+)", _QUOTED.sub("", rest)))
    return (
        f"{position} {counters.get('hmvc', quiet_moves or 0)} {counters.get('fmvn', number or 1)}"
    )


def _still_open(state: Any) -> Any:
    if state.is_terminal():
        raise ValueError("the game is over, so the bots would have nothing to play")
    return state


def _games(text: str) -> Iterator[tuple[re.Match[str] | None, list[re.Match[str]]]]:
    """Each one's FEN tag and moves. It ends at its result, or where the next one's tags begin."""
    tags: dict[str, re.Match[str]] = {}
    moves: list[re.Match[str]] = []
    variations: list[re.Match[str]] = []  # the brackets that are open
    for token in _PGN_TOKEN.finditer(text.rstrip() + "\n*"):
        kind = token.lastgroup
        if kind == "move" and not variations:
            moves.append(token)
        elif token["bracket"] == "(":
            variations.append(token)
        elif kind == "bracket" and variations:
            variations.pop()
        elif kind in ("bracket", "stray"):
            raise BadBook(_line_of(token), f"{token[kind]} has no place here, or is not closed")
        elif kind == "tag" and variations:
            break
        elif kind in ("result", "tag") and not variations:
            if kind == "result" or moves or token["name"].upper() in tags:
                if moves or "FEN" in tags:
                    yield tags.get("FEN"), moves
                tags, moves = {}, []
            if kind == "tag":
                tags[token["name"].upper()] = token
    if variations:
        raise BadBook(_line_of(variations[0]), "a variation is not closed")


def _line_of(token: re.Match[str]) -> int:
    return token.string.count("\n", 0, token.end()) + 1
