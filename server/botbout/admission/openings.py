"""Reads `--openings`, and tries what it gives before any match is played."""

import os
from itertools import cycle, islice
from typing import Any, NamedTuple

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.openings import UnplayableOpening, open_match, takes_openings
from botbout.games.openspiel import CHESS
from botbout.model.terms import Openings
from botbout.support.files import as_utf8, name_as_text
from botbout.support.notices import notify
from botbout.support.parsing import read_json
from botbout.support.text import counted, decode, one_line, shorten

_MOST_ROUNDS = 1000
_MOST_BYTES = 256 * 1024  # every line is played once, and all are stored with the tournament
_MOST_BOOK_BYTES = 32 * 1024 * 1024
_BOOK_SUFFIXES = (".epd", ".fen", ".pgn")
_TRIALS = 40  # at the least, so that a short file still meets several seeds
_FOR_SECRETS = (
    "every bot would be told all their moves. "
    "If it is a game of your own that hides nothing, give it perfect_information = True."
)
_FOR_TEXT = (
    "its bots speak plain text, and would miss the first views. "
    "To vary its matches, let the game draw its first position from the seed."
)


class Line(NamedTuple):
    """One opening, and the words that lead a message about it."""

    moves: list[Any]
    place: str = ""


class Book(NamedTuple):
    """A file of chess openings, which takes the rules to read."""

    path: str
    text: str


def file_of(given: object) -> str:
    """The path that `--openings` gives, or "" for a number or for openings that are written out."""
    is_path = isinstance(given, str) and not (_is_number(given) or given.startswith("["))
    return str(given) if is_path else ""


def lasting_file_of(given: object) -> str:
    """In a form that holds in another folder and locale."""
    path = file_of(given)
    return path and name_as_text(os.path.abspath(os.path.expanduser(path)))


def read_openings(given: Openings | str) -> int | list[Line] | Book:
    if isinstance(given, int):
        return given
    if isinstance(given, list):
        lines = [Line(moves) for moves in given]
    elif _is_number(given):
        return int(given)
    elif given.lower().endswith(_BOOK_SUFFIXES):
        return Book(given, _read_file(given, _MOST_BOOK_BYTES))
    elif path := file_of(given):
        texts = enumerate(_read_file(path, _MOST_BYTES).split("\n"), 1)
        lines = [_read_line(text, f"Line {at} of {path}: ") for at, text in texts if text.strip()]
    else:
        lines = [_read_line(given, "")]
    if not lines or not all(line.moves for line in lines):
        raise InputError("--openings needs an opening, and each needs a move, as in [3, 4].")
    return lines


def agree_openings(
    given: int | list[Line] | Book, game: AnyGame, rules: Any, seed: str | None
) -> Openings:
    """`seed` is given if only one match will be played. Otherwise a line must suit any seed."""
    if given == 0:
        return 0
    if isinstance(given, Book):
        return _openings_in(given, game, rules)
    if not takes_openings(game):
        why = _FOR_TEXT if game.wire == "text" else _FOR_SECRETS
        raise InputError(f"{game.name} can't have openings, because {why}")
    if isinstance(given, int):
        return _checked_rounds(given, game, rules)
    trials = islice(cycle(given), max(len(given), 0 if seed else _TRIALS))
    as_stored = []  # `--update` compares these with a match's own
    for trial, (moves, place) in enumerate(trials):
        try:
            as_stored.append(open_match(game, rules, seed or f"trial {trial}", moves).opening)
        except UnplayableOpening as error:
            luck = " That depends on chance, so use --openings N." if trial >= len(given) else ""
            raise InputError(one_line(f"{place}{error}{luck}")) from None
    return as_stored[: len(given)]


def say_if_some_are_left(openings: Openings, repeats: int) -> None:
    if isinstance(openings, list) and len(openings) > repeats:
        notify(
            f"Each repeat takes one opening, so this plays {repeats:,} of the {len(openings):,}. "
            f"To play them all, give --repeats {len(openings)}."
        )


def _openings_in(book: Book, game: AnyGame, rules: Any) -> list[list[Any]]:
    if game.name != CHESS:
        raise InputError(f"{book.path!r} is a book of chess openings. Add --game {CHESS}.")
    from botbout.games.openspiel.books import BadBook, read_epd, read_pgn

    read = read_pgn if book.path.lower().endswith(".pgn") else read_epd
    try:
        openings = list(read(book.text, rules.load()))
    except BadBook as error:
        raise InputError(one_line(f"Line {error.line} of {book.path}: {error}.")) from None
    if not openings:
        raise InputError(f"{book.path!r} holds no opening. Each needs a move or a position.")
    return openings


def _is_number(text: str) -> bool:
    return len(text) < 20 and text.removeprefix("-").isdecimal()


def _checked_rounds(rounds: int, game: AnyGame, rules: Any) -> int:
    if not 0 < rounds <= _MOST_ROUNDS:
        raise InputError(f"--openings takes 0 to {_MOST_ROUNDS} rounds, or a file, not {rounds}.")
    if (most := len(open_match(game, rules, "trial", rounds).rounds)) < rounds:
        raise InputError(
            f"--openings {rounds} leaves the bots nothing to play: at random, {game.name} was "
            f"always over within {counted(most + 1, 'round')}. Give a smaller number."
        )
    return rounds


def _read_file(path: str, most_bytes: int) -> str:
    try:
        with open(os.path.expanduser(as_utf8(path)), "rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(
            f"Can't read the openings in {path!r}: {error.strerror}. "
            "Give --openings a file, or a number of rounds."
        ) from None
    if len(data) > most_bytes:
        kib = most_bytes // 1024
        most = f"{kib} KiB" if kib < 1024 else f"{kib // 1024} MiB"
        raise InputError(f"{path!r} is larger than {most}. Keep fewer openings.")
    return decode(data)


def _read_line(text: str, place: str) -> Line:
    try:
        moves = read_json(text.strip(), parse_constant=int)  # refuses NaN, which is not JSON
    except ValueError:
        moves = None
    if not (isinstance(moves, list) and moves):
        found = shorten(text.strip(), 60) or "empty text"
        problem = f"{place}An opening is a JSON list of moves, such as [3, 4], not {found}."
        books = " The name of a chess book must end in .epd or .pgn." * bool(place)
        raise InputError(one_line(problem + books))
    return Line(moves, place)
