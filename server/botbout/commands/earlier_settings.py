"""The settings that `--update`, `--watch` and `grade --again` take from the latest tournament."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from botbout.admission.settings import read_settings, rules_to_keep
from botbout.bots import find_bots
from botbout.commands.locating import Located, locate
from botbout.commands.reusing import latest_tournament
from botbout.commands.stored_choices import check_choices_to_repeat
from botbout.errors import InputError
from botbout.games.registry import load_game
from botbout.games.samples import SAMPLE_PREFIX, is_sample
from botbout.model.parameters import with_parameters
from botbout.model.plan import Plan
from botbout.model.terms import Terms
from botbout.model.uci import UCI_PREFIX
from botbout.pairing import FORMATS, RoundRobin
from botbout.pairing.grading import Grading
from botbout.store import DATABASE_FILE, Store, open_database
from botbout.support.files import as_stored, from_stored
from botbout.support.notices import notify
from botbout.support.text import listed_few, one_line


def completed(given: Mapping[str, Any]) -> dict[str, Any]:
    """For --update and --watch: these settings, and for the others the latest tournament's."""
    settings = read_settings(given)
    is_stored = settings.database or (Path(settings.out) / DATABASE_FILE).is_file()
    if (settings.update or settings.watch) and is_stored and not settings.resume:
        with open_database(Path(settings.out), settings.database, create=False) as database:
            if earlier := latest_tournament(Store(database)):
                notify(f"Settings that you did not give are those of tournament {earlier.id}.")
                return _with_earlier_settings(given, earlier.plan)
    if settings.update and not settings.resume and settings.bots is None:
        raise InputError(f"There is no league to update in {settings.out!r}. Check --out.")
    return dict(given)


def as_last_graded(given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """For `grade --again`: these settings with the last grading's others, and its baselines."""
    settings = read_settings(given)
    with open_database(Path(settings.out), settings.database, create=False) as database:
        if (earlier := latest_tournament(Store(database), [Grading.name])) is None:
            raise InputError(f"There is no grading to repeat in {settings.out!r}. Check --out.")
    notify(f"Settings that you did not give are those of tournament {earlier.id}.")
    merged = _with_earlier_terms(given, earlier.plan)
    if load_game(merged["game"]).name != earlier.plan.terms.game_name:
        return merged, []  # the baselines can't play another game
    baselines = earlier.plan.bots[-earlier.plan.baselines :]
    named = [
        with_parameters(
            UCI_PREFIX * each.bot.is_uci + from_stored(each.path or ""), each.bot.parameters
        )
        for each in baselines
    ]
    return merged, named


def _with_earlier_settings(given: Mapping[str, Any], plan: Plan) -> dict[str, Any]:
    merged = _with_earlier_terms(given, plan)
    if "bots" not in merged:
        merged["bots"] = _bot_arguments(plan)
    if merged.get("format", plan.format) == plan.format:
        merged = {"format": plan.format, "swiss_rounds": plan.swiss_rounds} | merged
        if plan.max_repeats:
            merged = {"settle": True, "max_repeats": plan.max_repeats} | merged
        if (
            plan.format == RoundRobin.name
            and load_game(merged["game"]).name == plan.terms.game_name
        ):
            merged.setdefault("order", plan.order)
    return merged


def _with_earlier_terms(given: Mapping[str, Any], plan: Plan) -> dict[str, Any]:
    """What is not given stays as it was in this plan. A weaker sandbox must be asked for again."""
    terms, given = plan.terms, {key: value for key, value in given.items() if value is not None}
    if "game" not in given and terms.game_ref.has_files and not os.path.exists(terms.game):
        raise InputError(f"The game is no longer at {terms.game}. Give its new place with --game.")
    check_choices_to_repeat(plan, given)
    earlier: dict[str, Any] = {"game": terms.game, "bot_mb": terms.bot_mb, "main": terms.main}
    earlier |= asdict(terms.limits) | {"repeats": plan.repeats, "log_kb": terms.logging.kept_kb}
    earlier["starter"] = terms.starters
    merged = earlier | dict(given) | {"runtimes": plan.runtimes | given.get("runtimes", {})}
    if (game := load_game(merged["game"])).name == terms.game_name:
        merged["rules"] = rules_to_keep(terms, game, given.get("rules", {}))
        merged.setdefault("openings", terms.openings_file or terms.openings)
    return merged


def advice_to_update(plan: Plan, given: Mapping[str, Any]) -> str:
    """For `--resume` on a finished tournament, whose folder may have grown."""
    known = {each.path for each in plan.bots}
    folder, new = given.get("bots"), []
    with suppress(InputError):
        folder = folder or _bot_arguments(plan)
    if isinstance(folder, str) and os.path.isdir(from_stored(folder)) and not plan.students:
        found = find_bots(Path(from_stored(folder)).absolute())
        refused = {each.bot for each in plan.rejected}
        new = [
            each.name for each in found if as_stored(each) not in known and each.stem not in refused
        ]
    news = f"It does not have {listed_few(new)}. " if new else ""
    return one_line(f"{news}To play new or changed bots and keep the other results, use --update.")


def challenger_first(sources: list[Located], plan: Plan, earlier: Plan) -> list[Located]:
    """A gauntlet keeps its challenger when a bot joins its folder ahead of it in the alphabet."""
    if (
        isinstance(plan.named, list)
        or not FORMATS[plan.format].needs_first_bot
        or plan.format != earlier.format
    ):
        return sources
    return sorted(sources, key=lambda each: as_stored(each.path.absolute()) != earlier.bots[0].path)


def _bot_arguments(plan: Plan) -> str | list[str] | None:
    """The bots as the user named them, or None if the samples played."""
    if (named := plan.named) is None:
        if all(each.path and is_sample(Path(each.path)) for each in plan.bots):
            return None
        raise InputError("The latest tournament does not say where its bots are. Name them.")
    if isinstance(named, str):
        return from_stored(named)
    return [bot for bot in map(from_stored, named) if _is_still_there(bot, plan.terms)]


def _is_still_there(bot: str, terms: Terms) -> bool:
    with suppress(InputError):
        return bot.startswith(SAMPLE_PREFIX) or bool(locate(bot, terms))
    return False
