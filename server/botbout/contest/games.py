"""The games on offer, and what a contest hands its entrants: rules, starters and a kit."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from botbout.bots import starter
from botbout.bots.languages import LANGUAGES
from botbout.bots.starters import STARTER_LANGUAGES
from botbout.contest import models
from botbout.contest.access import Visit
from botbout.contest.kits import is_withdrawn, make_kit
from botbout.contest.refusals import Conflict, NotFound
from botbout.contest.rules import Rule, rules_of
from botbout.errors import BotboutError, HostError
from botbout.games.api import AnyGame
from botbout.games.examples import ExampleTurn, example_turn
from botbout.games.registry import (
    BUILT_IN,
    description_of,
    load_game,
    read_rules,
    rules_as_data,
    title_of,
)
from botbout.games.samples import sample_paths
from botbout.model.terms import Terms
from botbout.store import Store

GAME_IS_GONE = "This site no longer has the game's code. Ask the organiser to put it back."


class Guide(NamedTuple):
    """What the rules page says of a contest's game."""

    description: str = ""
    example: ExampleTurn | None = None
    starters: list[str] = []  # noqa: RUF012 (never changed)
    starters_play: bool = False  # as they are
    has_kit: bool = False
    rules: dict[str, Rule] = {}  # noqa: RUF012 (never changed)
    dealt: bool = False
    by_score: bool = False


def offered(visit: Visit) -> list[models.Game]:
    return [
        models.Game(
            name=game.name,
            rules=rules_as_data(read_rules(game, {})),
            repeats=game.default_repeats or 1,
            samples=[path.stem for path in sample_paths(game)],
            starters=languages(visit),
        )
        for game in map(load_game, visit.site.options.games.values())
    ]


def languages(visit: Visit) -> list[str]:
    """Those that have a starter, and that this machine can run."""
    present = visit.site.engine.runtimes
    return [name for name in STARTER_LANGUAGES if LANGUAGES[name].runtimes[0].name in present]


def stored(visit: Visit, terms: Terms) -> AnyGame | None:
    """None if it can't be loaded. The cause could name a path, which is not for visitors."""
    with suppress(BotboutError):
        Store(visit.database).unpack_game(terms.game_ref)
        return load_game(terms.game_ref)
    return None


def explained_rules(visit: Visit, name: str) -> dict[str, Rule]:
    reference = visit.site.options.games.get(name)
    return rules_of(load_game(reference)) if reference else {}


def title(visit: Visit, name: str) -> str:
    reference = visit.site.options.games.get(name)
    return title_of(name, load_game(reference) if reference else None)


def guide(visit: Visit, contest: int) -> Guide:
    terms = _public_terms(visit, contest)
    found = Guide(dealt=terms.dealt, by_score=terms.by_score)
    if (game := stored(visit, terms)) is None:
        return found
    found = found._replace(description=description_of(game, terms.rules), rules=rules_of(game))
    # The rules can be read even if the game fails.
    with suppress(BotboutError), visit.site.game_turns.turn_at(game):
        example = example_turn(game, read_rules(game, terms.rules))
        has_kit = terms.game_name in visit.site.options.kits
        starters_play = example.legal is not None or game in BUILT_IN.values()
        return found._replace(
            example=example, starters=languages(visit), starters_play=starters_play, has_kit=has_kit
        )
    return found


def of_contest(visit: Visit, contest: int) -> AnyGame:
    if (game := stored(visit, _public_terms(visit, contest))) is None:
        raise Conflict(GAME_IS_GONE)
    return game


def sample_names(visit: Visit, contest: int) -> list[str]:
    game = stored(visit, _public_terms(visit, contest))
    return [path.stem for path in sample_paths(game)] if game else []


def starter_file(
    visit: Visit, contest: int, language: str, *, bare: bool = False
) -> tuple[str, str]:
    game = of_contest(visit, contest)
    rules = read_rules(game, _public_terms(visit, contest).rules)
    with visit.site.game_turns.turn_at(game):
        return starter("my_bot", language, game, rules, bare=bare)


def kit(visit: Visit, contest: int) -> tuple[str, bytes]:
    site, terms = visit.site, _public_terms(visit, contest)
    if (extras := site.options.kits.get(terms.game_name)) is None:
        raise NotFound("This contest has no kit. Its starters are on the rules page.")
    game = of_contest(visit, contest)
    is_unstored = terms.game_ref.has_files and not terms.game_digest
    if is_unstored or is_withdrawn(terms.game_ref, site.options.games[terms.game_name]):
        raise Conflict("The kit can't be made until the organiser starts a new edition.")
    starters = languages(visit)
    try:
        with site.game_turns.turn_at(game):
            data = site.kits.get(
                (contest, terms.game_ref, repr(terms.rules)),
                starters,
                lambda: make_kit(terms, extras, starters),
            )
    except OSError as error:
        raise HostError(f"The kit can't be made: {error}") from error
    return f"{terms.game_name.replace(':', '-')}-kit.zip", data


def _public_terms(visit: Visit, number: int) -> Terms:
    contest = visit.read_contest(number)
    return replace(contest.terms, rules=contest.public_rules)
