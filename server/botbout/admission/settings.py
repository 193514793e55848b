"""Every flag of the commands that play, which is also every key of tournament.toml."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from botbout.admission.openings import agree_openings, lasting_file_of, read_openings
from botbout.bots.packing.files import tidy_name
from botbout.errors import BotboutError, InputError
from botbout.games import openspiel
from botbout.games.api import AnyGame
from botbout.games.blame import blaming
from botbout.games.loading.copies import is_program
from botbout.games.loading.outside_files import refusing_outside_files
from botbout.games.programs.hosting import host_named_game
from botbout.games.registry import (
    DEFAULT_GAME,
    find_game,
    load_game,
    read_rules,
    rules_as_data,
    source_of,
)
from botbout.model.ordering import Order
from botbout.model.packages import PackageLimits, read_package_limits
from botbout.model.records import DEFAULT_BOT_MB, LARGEST_BOT_MB, GameRef, Level, Limits, Logging
from botbout.model.seeds import new_seed
from botbout.model.terms import Openings, Terms
from botbout.pairing import DEFAULT_FORMAT, FormatName
from botbout.support.notices import notify
from botbout.support.parsing import OutOfBounds, check_bounds
from botbout.support.text import listed, one_line, shorten

_Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]
_DEFAULT = Limits()
_TRIAL_ROUNDS = 100


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a user chose, with the defaults for the rest."""

    bots: str | list[str] | None = None  # a league's folder, or the bots; None for the samples
    game: str = DEFAULT_GAME
    rules: dict[str, Any] = {}
    seed: str | int | None = None
    openings: Openings | str = 0
    move_ms: _Count = _DEFAULT.move_ms
    match_ms: _Count = _DEFAULT.match_ms
    startup_ms: _Count = _DEFAULT.startup_ms
    memory_mb: Annotated[int, Meta(ge=8, le=10_000_000)] = _DEFAULT.memory_mb
    overage_ms: Annotated[int, Meta(ge=0, le=1_000_000_000)] = _DEFAULT.overage_ms
    increment_ms: Annotated[int, Meta(ge=0, le=1_000_000_000)] = _DEFAULT.increment_ms
    bot_mb: Annotated[int, Meta(ge=1, le=LARGEST_BOT_MB)] = DEFAULT_BOT_MB
    main: str = ""
    starter: list[str] = []
    log_kb: Annotated[int, Meta(ge=1, le=16_384)] = Logging().kept_kb
    runtimes: dict[str, str] = {}
    packages: str = "on"
    sandbox: Level | None = None
    json: bool = False
    trace: bool = False
    format: FormatName = DEFAULT_FORMAT
    order: Order | None = None
    repeats: _Count | None = None
    swiss_rounds: _Count | None = None
    settle: bool = False
    max_repeats: _Count | None = None
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    out: str = "results"
    resume: bool = False
    update: bool = False
    watch: bool = False
    database: str | None = None
    cluster: bool = False
    logs: bool = False
    trust_game: bool = False

    @property
    def package_limits(self) -> PackageLimits:
        return read_package_limits(self.packages)


def read_settings(given: Mapping[str, Any]) -> Settings:
    for key, value in given.items():
        try:
            check_bounds(value)
        except OutOfBounds as error:
            raise InputError(f"{key} can't be used: {error}.") from None
        if key not in ("rules", "seed") and _holds_nul(value):
            raise InputError(f"{key} holds a NUL character. Remove it.")
    try:
        settings = msgspec.convert(dict(given), Settings)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $.")
        key = place.partition("[")[0]
        cause = cause.replace("Expected int", "it must be a whole number")
        if key not in given:
            raise InputError(f"{cause}.") from None
        raise InputError(f"{key} can't be {shorten(repr(given[key]), 60)}: {cause}.") from None
    read_package_limits(settings.packages)
    return settings


def agree_terms(
    settings: Settings, found: GameRef | None = None, *, is_one_match: bool = False
) -> Terms:
    """`found` is the game, if it is not to be read from `settings.game` as that is now."""
    if found is None:
        found = find_game(settings.game)
        host_named_game(found, settings.sandbox, settings.runtimes, settings.package_limits)
    game = load_game(found)
    openspiel.check_fair(found.place)
    seed = new_seed() if settings.seed is None else one_line(str(settings.seed))
    if found.place.startswith(openspiel.PREFIX) and settings.rules:
        from botbout.admission.rule_trial import try_rules

        try_rules(found.place, settings.rules)
    asked = read_openings(settings.openings)  # outside the guard, which would blame the game
    with refusing_outside_files(found):
        rules = read_rules(game, settings.rules)
        openspiel.check_scored(found.place, rules_as_data(rules))
        with blaming(game.name):
            seats = game.seats(rules)
        if found.digest and not is_program(found):  # to see which files it reads
            from botbout.games.conformance import play_at_random

            with suppress(BotboutError):  # a real match will report it
                play_at_random(game, settings.rules, _TRIAL_ROUNDS)
        openings = agree_openings(asked, game, rules, seed if is_one_match else None)
    return Terms(
        found.place,
        game.name,
        game.version,
        seats,
        game.dealt or bool(openings),
        rules_as_data(rules),
        Limits(*(getattr(settings, name) for name in Limits.__struct_fields__)),
        seed,
        settings.bot_mb,
        Logging(settings.log_kb, always_by_round=settings.logs),
        source_of(found, rules_as_data(rules)),
        main=tidy_name(settings.main),
        starters=[_lasting(each) for each in settings.starter],
        game_digest=found.digest,
        chosen_rules=sorted(settings.rules),
        openings=openings,
        by_score=game.order == "score",
        lower_wins=game.lower_wins,
        usual_repeats=game.default_repeats or 1,
        openings_file=lasting_file_of(settings.openings),
        is_text=game.wire == "text",
    )


def rules_to_keep(earlier: Terms, game: AnyGame, given: Mapping[str, Any]) -> dict[str, Any]:
    """The rules for a game that may have changed: those `given`, and those chosen earlier.

    The others follow the game's defaults as they are now.
    """
    kept, gone = earlier.chosen_among(game.rules_type.__struct_encode_fields__)
    if gone:
        notify(one_line(f"The game no longer has the rule {listed(gone)}, so that is dropped."))
    return kept | dict(given)


def check_still_installed(terms: Terms) -> None:
    """Raises InputError if the game has changed since. One that is stored never does."""
    if change := source_changed(terms):
        raise InputError(f"The game {terms.game_name} has changed on this machine. {change}")


def source_changed(terms: Terms) -> str:
    """A sentence on how the game differs from what these terms recorded, or nothing."""
    game = load_game(terms.game_ref)
    if game.version != terms.game_version:
        return f"It was version {terms.game_version}, and is now version {game.version}."
    if terms.is_older or source_of(terms.game_ref, terms.rules) == terms.game_source:
        return ""
    return "Its code or its library is not what it was."


def _lasting(path: str) -> str:
    """In a form that also holds in another folder. `sample:rock` is no path."""
    return os.path.abspath(path) if os.path.lexists(path) else path


def _holds_nul(value: object) -> bool:
    parts = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    )
    return any(isinstance(part, str) and "\0" in part for part in parts)
