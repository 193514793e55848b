"""Migrates a contest of schema 0005 or older, which names its game by a path, to a stored copy.

Such a site kept each edit of the game's code in `games/`, without its data files, and did not
note which edit played a match.
"""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from botbout.contest.options import Options
from botbout.errors import BotboutError
from botbout.games.api import AnyGame
from botbout.games.loading.copies import add_copy, files_of
from botbout.games.loading.lone_files import looks_beside_itself, modules_beside
from botbout.games.loading.outside_files import refusing_outside_files
from botbout.games.loading.packing import MAIN
from botbout.games.registry import load_game, source_of
from botbout.games.replays import start_trial
from botbout.model.records import GameRef, MatchRecord, Replay
from botbout.model.terms import Terms
from botbout.store import Store, contest_matches, contest_tournaments, contests
from botbout.store.contests import Contest
from botbout.store.tournaments import LostMatches
from botbout.support.notices import notify
from botbout.support.text import one_line
from botbout.tournament.audit import difference, differing_matches

_COMPARED_MATCHES = 20


def store_older_games(store: Store, options: Options) -> None:
    with store.database.reading() as connection:
        every = contests.every(connection)
    for contest in (each for each in every if each.terms.is_older):
        terms = replace(contest.terms, chosen_rules=contest.terms.chosen)
        if not terms.game_ref.has_files:
            with suppress(BotboutError):  # it is not installed now
                source = source_of(terms.game_ref, terms.rules)
                _store(store, contest, replace(terms, game_source=source), [])
        elif (edits := _edits(options, contest)) and (
            _is_its_own_code(edits[0], options) or _play_its_latest_matches(store, contest, edits)
        ):
            _store(store, contest, _under(terms, edits[0]), edits)
        else:
            notify(
                one_line(
                    f"Contest {contest.id}, {contest.name}, has no stored copy of its game, and "
                    f"plays {terms.game} where it lies. To store it, give --game a folder that has "
                    f"it as {MAIN}, with the data files as they were when it last played, and at "
                    "the same paths. Mend or move them after that."
                )
            )


def edit_that_played(
    store: Store, contest: Contest, terms: Terms, match: MatchRecord, replay: Replay
) -> AnyGame | None:
    """For a match of the first edition: the newest edit that gives its result, if there are any."""
    for digest in contest.older_games:
        with suppress(BotboutError):
            store.unpack_game(game := GameRef(terms.game, digest))
            if difference(load_game(game), match, replay) is None:
                return load_game(game)
    return None


def _under(terms: Terms, game: GameRef) -> Terms:
    return replace(terms, game=game.place, game_digest=game.digest, game_source="")


def _store(store: Store, contest: Contest, terms: Terms, edits: list[GameRef]) -> None:
    def plays(game: GameRef, final: int) -> bool:
        return next(differing_matches(store, final, load_game(game)), None) is None

    for game in edits:
        store.add_game(game)
    with store.database.reading() as connection:
        every = contest_tournaments.of_contest(connection, contest.id) if edits else []
    plans = {}
    for final in filter(None, (each.stored_id for each in every)):
        plan = store.tournament(final).plan
        game = next((each for each in edits if len(edits) == 1 or plays(each, final)), edits[0])
        plans[final] = replace(plan, terms=_under(plan.terms, game))
    older = [each.digest for each in edits] if len(edits) > 1 else []
    with store.database.writing() as connection:
        contests.name_game(connection, contest, terms, older, plans)


def _is_its_own_code(game: GameRef, options: Options) -> bool:
    """Data files, and all of a game on offer, may have changed since the contest played."""
    is_offered = game in options.games.values()
    return not is_offered and all(name.endswith(".py") for name in files_of(game))


def _play_its_latest_matches(store: Store, contest: Contest, edits: list[GameRef]) -> bool:
    with store.database.reading() as connection:
        latest = contest_matches.latest_played(connection, contest.id, _COMPARED_MATCHES)
    for row in islice(store.rows(contest.final_id or 0), _COMPARED_MATCHES):
        with suppress(LostMatches):
            latest.append(store.match(contest.final_id or 0, row.number))
    return all(
        any(difference(load_game(each), match, detail.replay) is None for each in edits)
        for match, detail in latest
    )


def _edits(options: Options, contest: Contest) -> list[GameRef]:
    """Those that still play, the present one first. Each gets the data of the game on offer."""
    terms, offered = contest.terms, options.games.get(contest.terms.game_name)
    on_offer = files_of(offered) if offered and offered.digest else {}
    found = []
    for main in _main_files(options, terms):
        modules = modules_beside(main)
        if not on_offer and any(map(looks_beside_itself, (main, *modules))):
            return []  # nothing says which of the files around it are its data
        with suppress(OSError):
            code = {each.relative_to(main.parent).as_posix(): each.read_bytes() for each in modules}
            found.append(add_copy(terms.game, {**on_offer, **code, MAIN: main.read_bytes()}))
    if offered and on_offer:
        others = [each for each in found if each.digest != offered.digest]
        found = [offered, *others] if len(others) < len(found) else [*others, offered]
    return [each for each in dict.fromkeys(found) if _starts(each, contest)]


def _main_files(options: Options, terms: Terms) -> list[Path]:
    """The kept ones, newest first. With none, the one that the contest was made with."""
    kept = Path(options.data, "games", f"{quote(terms.game_name, safe='')}-{terms.game_version}")
    marks = sorted(kept.glob("*/.main"), key=lambda each: -each.stat().st_mtime_ns)
    files = [mark.with_name(mark.read_text("utf-8")).absolute() for mark in marks]
    return [each for each in files or [Path(terms.game)] if each.is_file()]


def _starts(found: GameRef, contest: Contest) -> bool:
    terms = contest.terms
    with suppress(BotboutError), refusing_outside_files(found):
        game = load_game(found)
        for rules in (contest.public_rules, terms.rules):
            start_trial(game, rules)
        return (game.name, game.version) == (terms.game_name, terms.game_version)
    return False
