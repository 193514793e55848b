"""Chess notation on OpenSpiel's board: FEN, SAN and the moves of UCI. Bad text raises ValueError.

The library's own readers crash the process on a malformed FEN, and give an arbitrary action for an
illegal move. So a FEN's form is checked first, and a move is looked up among the legal ones.
"""

import re
from collections.abc import Iterable
from typing import Any

import pyspiel

from botbout.support.text import shorten

USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_FEN = re.compile(
    r"((?:[1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8}) ([wb]) (-|[KQA-Hkqa-h]{1,4}) "
    r"(-|[a-h][36])(?: ([0-9]{1,4}) ([0-9]{1,4}))?"
)
_GAPS = str.maketrans({str(width): "." * width for width in range(1, 9)})
_SAN = re.compile(r"([KQRBN]?)([a-h]?)([1-8]?)[-x]?([a-h][1-8])=?([QRBNqrbn]?)")
_CASTLING = {"O-O": "O-O", "0-0": "O-O", "O-O-O": "O-O-O", "0-0-0": "O-O-O"}
_FILES = "abcdefgh"
_MOST_MEN = 16  # of one side
# By seat. An action is a step from a square, so it ends on the same one in every position.
_TARGETS: tuple[dict[int, str], ...] = ({}, {})


class UciGame:
    """A game as an engine is told it. `game` is the library's, and `fen` is any opening's."""

    def __init__(self, game: Any, fen: str) -> None:
        self._state = at_position(game, fen) if fen else game.new_initial_state()
        self.is_chess960 = is_chess960(game)
        self._start = f"fen {fen}" if fen else "startpos"
        self._moves: list[str] = []

    def follow(self, actions: Iterable[int]) -> None:
        for action in actions:
            if self._state.is_chance_node():  # it draws the start of Chess960
                self._state.apply_action(action)
                self._start = f"fen {self._state}"
            else:
                self._moves.append(_uci_of(self._state, action, chess960=self.is_chess960))
                self._state.apply_action(action)

    def position(self) -> str:
        """With every move, since an engine must know of repetitions."""
        return " ".join([self._start, *["moves"] * bool(self._moves), *self._moves])

    def action_of(self, move: str) -> int:
        return read_uci(self._state, move, chess960=self.is_chess960)


def is_chess960(game: Any) -> bool:
    return bool(game.get_parameters()["chess960"])


def at_position(game: Any, fen: str) -> Any:
    """The library's state for a FEN, which may lack its two counters."""
    if not (found := _FEN.fullmatch(fen)):
        raise ValueError(f"{shorten(fen, 100)!r} is not a position in FEN")
    placing, side, castling, passed, quiet_moves, number = found.groups()
    ranks = placing.translate(_GAPS).split("/")
    if flaw := _flaw_in_men(ranks):
        raise ValueError(flaw)
    if castling != "-":
        castling = "".join(_rook_file(ranks, right, is_chess960(game)) for right in castling)
    if passed != "-" and not _was_passed(ranks, side, passed):
        raise ValueError(f"no pawn has just passed {passed}")
    counters = f"{quiet_moves or 0} {max(1, int(number or 1))}"
    state = game.new_initial_state(f"{placing} {side} {castling} {passed} {counters}")
    rank, file = divmod("".join(ranks).index("k" if side == "w" else "K"), 8)
    if _actions_to(state, f"{_FILES[file]}{8 - rank}"):
        raise ValueError("the side that is not to move is in check")
    return state


def read_uci(state: Any, move: str, *, chess960: bool) -> int:
    # In Chess960, castling is written as the king taking its own rook.
    for action in state.legal_actions() if chess960 else _actions_to(state, move[2:4].lower()):
        if _uci_of(state, action, chess960=chess960) == move.lower():
            return int(action)
    raise ValueError(f"{shorten(move, 20)} is not a legal move")


def read_san(state: Any, text: str) -> int:
    """It may name more of the first square than it needs to, as in Ngf3 or g1f3."""
    bare, actions = text.rstrip("+#!?"), []
    if castling := _CASTLING.get(bare):
        actions = [a for a in state.legal_actions() if _name(state, a) == castling]
    elif found := _SAN.fullmatch(bare):
        piece, file, rank, target, promotion = found.groups()
        for action in _actions_to(state, target):
            name, move = _name(state, action), _uci_of(state, action, chess960=False)
            is_the_piece = name[0] == piece if piece else name[0].islower() or (file and rank)
            is_from_there = file in ("", move[0]) and rank in ("", move[1])
            if is_the_piece and is_from_there and move[4:] == promotion.lower():
                actions.append(action)
    if len(actions) != 1:
        raise ValueError(f"{shorten(text, 20)} is {'ambiguous' if actions else 'not a legal move'}")
    return int(actions[0])


def _uci_of(state: Any, action: int, *, chess960: bool) -> str:
    board = state.board()
    return str(pyspiel.chess.action_to_move(action, board).to_lan(chess960, board))


def _name(state: Any, action: int) -> str:
    return str(state.action_to_string(action)).rstrip("+#")


def _actions_to(state: Any, square: str) -> list[int]:
    if not (legal := state.legal_actions()):
        return []
    targets = _TARGETS[state.current_player()]
    for action in set(legal).difference(targets):
        targets[action] = _uci_of(state, action, chess960=False)[2:4]
    return [action for action in legal if targets[action] == square]


def _flaw_in_men(ranks: list[str]) -> str:
    men = "".join(ranks)
    if any(len(rank) != 8 for rank in ranks):
        return "a rank does not have eight squares"
    if (men.count("K"), men.count("k")) != (1, 1):
        return "each side needs one king"
    if "p" in (ranks[0] + ranks[7]).lower():
        return "a pawn stands on the first or the last rank"
    if max(sum(map(men.count, side)) for side in ("KQRBNP", "kqrbnp")) > _MOST_MEN:
        return f"a side has more than {_MOST_MEN} men"
    return ""


def _rook_file(ranks: list[str], right: str, chess960: bool) -> str:
    """The library takes K or Q only where there is a single rook on that side."""
    home = ranks[7] if right.isupper() else ranks[0].swapcase()
    king = home.find("K")
    rook = {"K": home.rfind("R", king), "Q": home.find("R", 0, king)}.get(
        right.upper(), _FILES.find(right.lower())
    )
    if min(king, rook) < 0 or home[rook] != "R":
        raise ValueError(f"the castling right {right} has no king and rook")
    if not (chess960 or (king == 4 and rook in (0, 7))):
        raise ValueError(f"the castling right {right} needs --rule chess960=true")
    return _FILES[rook].upper() if right.isupper() else _FILES[rook]


def _was_passed(ranks: list[str], side: str, square: str) -> bool:
    file = "".join(rank[_FILES.index(square[0])] for rank in ranks)
    return (
        (square[1], file[1:4]) == ("6", "..p")
        if side == "w"
        else (square[1], file[4:7]) == ("3", "P..")
    )
