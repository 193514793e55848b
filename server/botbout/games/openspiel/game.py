"""An OpenSpiel game as one of ours. Its parameters are the rules."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from botbout.games.api import AnyGame, Game
from botbout.games.openspiel import PREFIX, catalogue, complaint, rulebooks
from botbout.games.openspiel.state import SpielState, history_field

# Each turn has its round, which tells a seat of a phantom or dark game how often the other tried.
_OUR_DEFAULTS = {"obstype": "reveal-numturns"}


class _Rules(Struct):
    """Parameters that were not given are filled in with those that the library chose."""

    def __post_init__(self) -> None:
        try:
            game = self.load()
            game.new_initial_state()
        except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
            raise ValueError(f"OpenSpiel says: {complaint(error)}") from None
        if reason := catalogue.why_no_contest(game):
            raise ValueError(reason)
        chosen = game.get_parameters()
        for attribute, key in zip(
            self.__struct_fields__, self.__struct_encode_fields__, strict=True
        ):
            if key in chosen:
                setattr(self, attribute, chosen[key])

    def load(self, **more: int) -> Any:
        return catalogue.load(type(self).__name__, msgspec.to_builtins(self) | more)


class _SpielGame(Game[_Rules, int]):
    move_type = int
    shows_legal_moves = True
    dealt = True  # in most, a seat or its cards are an edge

    def seats(self, rules: _Rules) -> int:
        return int(rules.load().num_players())

    def max_turns(self, rules: _Rules) -> int:
        # Some games state too low a bound, and some can go on for ever.
        return 2 * int(rules.load().max_game_length()) + 100

    def start(self, rules: _Rules, seed: int) -> SpielState:
        return SpielState(rules.load, self.max_turns(rules), seed)


def make_game(name: str) -> AnyGame:
    kind = catalogue.type_of(name)
    # No rule may name a file, which a worker would open, or fix the seed.
    fields: list[Any] = [
        (
            key if key.isidentifier() else f"rule_{place}",
            Annotated[_type_like(usual) | UnsetType, rulebooks.parameter_words(name, key)],
            field(default=_OUR_DEFAULTS.get(key, UNSET), name=key),
        )
        for place, (key, usual) in enumerate(kind.parameter_specification.items())
        if isinstance(usual, int | float | str) and not key.endswith(("_file", "rng_seed"))
    ]
    history = history_field(kind, {})
    attributes = {
        "name": PREFIX + name,
        "title": kind.long_name,
        "description": rulebooks.description(name, kind.long_name, history),
        "perfect_information": history == "actions",
        "order": "score" if name in catalogue.DEALS else "points",
        "default_repeats": catalogue.DEALS.get(name),
        "rules_type": msgspec.defstruct(name, fields, bases=(_Rules,)),
    }
    game: AnyGame = type(name, (_SpielGame,), attributes)()
    return game


def _type_like(usual: float | str) -> Any:
    """A whole number is a C int, and the library takes a negative count for a huge one."""
    if type(usual) is not int:
        return type(usual)
    return Annotated[int, Meta(ge=0 if usual >= 0 else -(2**31), le=2**31 - 1)]
