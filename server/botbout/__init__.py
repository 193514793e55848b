"""A tournament server for untrusted bots.

The names here, `botbout.games` and `botbout.games.highest_card` are public. The rest is private.
"""

from typing import TYPE_CHECKING

from botbout.errors import BotboutError, GameError, HostError, InputError
from botbout.games.programs import hosting as _hosting
from botbout.model.summaries import (
    Comparison,
    Fault,
    Match,
    Rejection,
    Replay,
    Round,
    Seat,
    Standing,
    Tournament,
)

if TYPE_CHECKING:
    from botbout.api import (
        compare_bots,
        load_game,
        load_replay,
        load_results,
        load_states,
        picture_text,
        play_match,
        run_tournament,
        view_as_sent,
    )
    from botbout.model.records import GameRef

__all__ = [
    "BotboutError",
    "Comparison",
    "Fault",
    "GameError",
    "HostError",
    "InputError",
    "Match",
    "Rejection",
    "Replay",
    "Round",
    "Seat",
    "Standing",
    "Tournament",
    "compare_bots",
    "load_game",
    "load_replay",
    "load_results",
    "load_states",
    "picture_text",
    "play_match",
    "run_tournament",
    "view_as_sent",
]


def __getattr__(name: str) -> object:
    """The functions load on first use, so that a game or `--help` does not load the referee."""
    if name not in __all__:
        raise AttributeError(f"module 'botbout' has no attribute {name!r}")
    from botbout import api

    return getattr(api, name)


def _open_dialogue(game: "GameRef", hosting: _hosting.Hosting) -> _hosting.Dialogue:
    """Games import no process code. It is handed to them here, where every use of them begins."""
    from botbout.support.systems import refuse_windows

    refuse_windows()
    from botbout.runners.game_host import open_dialogue

    return open_dialogue(game, hosting)


_hosting.set_host(_open_dialogue)
