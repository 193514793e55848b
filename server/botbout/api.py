"""The Python API, for notebooks and scripts. Import its names from `botbout`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from botbout.admission.settings import read_settings
from botbout.errors import InputError
from botbout.games import registry
from botbout.games.api import AnyGame, State
from botbout.games.checked_play import CheckedState, with_checked_states
from botbout.games.display.picture_text import text_of
from botbout.games.pictures import AnyPicture
from botbout.games.replays import as_json_data
from botbout.model.records import Level
from botbout.model.summaries import Comparison, Match, Replay, Tournament
from botbout.support.systems import refuse_windows, require_system_for
from botbout.support.threads import run_in_own_thread

if TYPE_CHECKING:
    from botbout.tournament.stored_match import OpenedMatch

_PathLike = str | os.PathLike[str]


class _MatchOptions(TypedDict, total=False):
    game: _PathLike
    rules: Mapping[str, Any]
    seed: str | int
    openings: int | _PathLike | Sequence[Sequence[Any]]
    move_ms: int
    match_ms: int
    startup_ms: int
    memory_mb: int
    overage_ms: int
    increment_ms: int
    bot_mb: int
    main: str
    runtimes: Mapping[str, _PathLike]
    packages: str
    sandbox: Level
    log_kb: int
    out: _PathLike
    logs: bool


class _CompareOptions(_MatchOptions, total=False):
    jobs: int


class _TournamentOptions(_MatchOptions, total=False):
    format: str
    order: str
    repeats: int
    swiss_rounds: int
    settle: bool
    max_repeats: int
    jobs: int
    resume: bool
    update: bool
    database: str
    cluster: bool
    trust_game: bool


def play_match(bots: Sequence[_PathLike], **options: Unpack[_MatchOptions]) -> Match:
    """Plays one match, in this seat order. The options are the flags; only `out` stores it."""
    require_system_for(options.get("sandbox"))
    from botbout.commands.match import play_single_match

    if isinstance(bots, str | bytes | os.PathLike) or not isinstance(bots, Iterable):
        raise InputError("play_match takes a list of bots, one for each seat.")
    paths = _paths(bots)
    settings = read_settings(_plain(options))
    return run_in_own_thread(lambda: play_single_match(paths, settings, stored="out" in options))[0]


def compare_bots(
    new: _PathLike,
    old: _PathLike,
    *,
    against: _PathLike | None = None,
    margin: float = 30,
    max_matches: int = 10_000,
    **options: Unpack[_CompareOptions],
) -> Comparison:
    """Does what `botbout compare` does: plays until it knows whether `new` is the better."""
    require_system_for(options.get("sandbox"))
    from botbout.commands import compare

    new, old, *field = _paths([new, old, *([] if against is None else [against])])
    return run_in_own_thread(
        partial(
            compare.compare_bots,
            new,
            old,
            field[0] if field else None,
            read_settings(_plain(options)),
            stored="out" in options,
            margin_elo=margin,
            max_matches=max_matches,
            on_progress=lambda done, total: None,
        )
    )


def run_tournament(
    bots: _PathLike | Sequence[_PathLike] | None = None, **options: Unpack[_TournamentOptions]
) -> Tournament:
    """Does what `botbout run` does, with a folder, a list of bots, or the samples."""
    refuse_windows()
    from botbout.commands import run
    from botbout.commands.earlier_settings import completed
    from botbout.commands.publishing import publish
    from botbout.tournament.stored_game import GameChoice

    given = _plain({**options, "bots": _paths(bots) if isinstance(bots, list | tuple) else bots})

    if given.get("watch"):
        raise InputError("watch is for the command line. Call this again with update=True.")

    async def play() -> Tournament:
        async with run.run_tournament(completed(given), lambda done, total: None) as results:
            settings = read_settings(given)
            game = GameChoice(trusted=settings.trust_game)
            publish(results, Path(settings.out), logs=settings.logs, game=game)
            return results.summary(whole=True)

    return run_in_own_thread(play)


def load_results(
    out: _PathLike = "results", *, tournament: int | None = None, database: str | None = None
) -> Tournament:
    """A stored tournament, finished or not: the one with this id, or else the latest."""
    from botbout.tournament.results import open_results

    with open_results(Path(out), database, tournament) as results:
        return results.summary(whole=True)


def load_replay(
    match: int,
    out: _PathLike = "results",
    *,
    tournament: int | None = None,
    database: str | None = None,
    game: _PathLike | None = None,
    trust_game: bool = False,
) -> Replay:
    """A stored match by its id, round by round. The options are those of `botbout replay`."""
    opened = _open_match(match, out, tournament, database, game, trust_game)
    return opened.whole(logs=True, views=True)


def load_states(
    match: int,
    out: _PathLike = "results",
    *,
    tournament: int | None = None,
    database: str | None = None,
    game: _PathLike | None = None,
    trust_game: bool = False,
) -> Iterator[State[Any]]:
    """A stored match's `State` before each round, and then at its end. Each is yours to keep."""
    opened = _open_match(match, out, tournament, database, game, trust_game)
    return map(CheckedState, opened.states())


def _open_match(
    match: int,
    out: _PathLike,
    tournament: int | None,
    database: str | None,
    game: _PathLike | None,
    trust_game: bool,
) -> "OpenedMatch":
    from botbout.store import Store, open_database
    from botbout.tournament.stored_game import GameChoice
    from botbout.tournament.stored_match import OpenedMatch

    if type(match) is not int:
        raise InputError("Give a match's id first, as in load_replay(1, 'results').")
    choice = GameChoice(_plain(game), trust_game)
    with open_database(Path(out), database, create=False) as opened:
        return OpenedMatch.find(Store(opened), tournament, match, choice)


def load_game(game: _PathLike) -> AnyGame:
    """The `Game` that `--game` would take: by its name, or from its file or folder."""
    return with_checked_states(registry.load_game(os.fspath(game)))


def view_as_sent(state: State[Any], seat: int) -> Any:
    """The seat's view as a bot gets it: JSON data, or the lines of a plain-text game."""
    return as_json_data(state.view(seat))


def picture_text(picture: AnyPicture | None, names: Sequence[str] = ()) -> str:
    """A picture as the terminal prints it, with these names by seat. Empty if there is none."""
    if not isinstance(picture, AnyPicture | None):
        raise InputError("picture_text takes a picture, as from state.picture() or a round.")
    return "" if picture is None else text_of(picture, names)


def _paths(bots: Iterable[object]) -> list[str]:
    paths = [_plain(bot) for bot in bots]
    for path in paths:
        if not isinstance(path, str):
            raise InputError(
                f"A bot is the path of a file or a folder, not a {type(path).__name__}. It runs in "
                "a sandbox, so save its code to a file. `botbout new NAME` "
                "writes one to start from."
            )
    return paths


def _plain(value: Any) -> Any:
    """The same data, with paths as text."""
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(key): _plain(value[key]) for key in value}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
