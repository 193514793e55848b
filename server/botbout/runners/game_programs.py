"""A game's program in the form of a bot, so that the same code admits and builds it."""

import hashlib
import json
from functools import lru_cache

import trio
from msgspec.structs import replace

from botbout.bots import BotError, Builder, Bundle
from botbout.bots.packing.archives import write_zip
from botbout.bots.packing.bundle import is_manifest
from botbout.bots.packing.files import LARGEST_ROOM
from botbout.errors import InputError
from botbout.games.loading.copies import files_of, is_program
from botbout.games.loading.packing import MANIFEST
from botbout.games.programs.hosting import GAME_MEMORY_MB, remember_hosting
from botbout.games.programs.manifest import read_game_manifest
from botbout.games.programs.state import ProgramError
from botbout.games.registry import load_game
from botbout.model.environments import Admission, EntryPoint
from botbout.model.records import GameRef, Program
from botbout.model.terms import Terms
from botbout.runners import Admitter
from botbout.support.notices import notify
from botbout.support.text import one_line


@lru_cache(maxsize=2)
def program_bundle(game: GameRef) -> Bundle:
    """All the game's files, with a bot.toml that starts its program."""
    files = {path: data for path, data in files_of(game).items() if not is_manifest(path)}
    manifest = read_game_manifest(files[MANIFEST])
    keys = {"format": "wire", "main": manifest.main, "run": manifest.run, "build": manifest.build}
    lines = (
        f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in keys.items() if each
    )
    data = write_zip(files | {"bot.toml": "\n".join(lines).encode()}, LARGEST_ROOM)
    return Bundle(manifest.name, data, hashlib.sha256(data).hexdigest())


def bundle_as_admitted(game: GameRef, admitted: EntryPoint | None) -> Bundle:
    """With the entry point and the packages that it had then, if it has been admitted."""
    bundle = program_bundle(game)
    return replace(bundle, entry_point=admitted, packages=admitted.locks) if admitted else bundle


async def build_game(builder: Builder, game: GameRef, admitted: EntryPoint | None) -> Program:
    """Raises ProgramError if it can't run."""
    name = load_game(game).name
    bundle = await trio.to_thread.run_sync(bundle_as_admitted, game, admitted)
    try:
        return await builder.build(
            bundle.data, name, GAME_MEMORY_MB, admitted, packages=bundle.packages
        )
    except BotError as error:
        builder.forget(bundle.digest)  # or no later try could succeed
        # Not an InputError, which a site would show to anyone, with its build's log.
        raise ProgramError(f"The game {name} can't run.", about_a_game(error)) from None


async def admit_game(admitter: Admitter, terms: Terms) -> Admission | None:
    """None unless it is a program. Raises InputError if it can't run."""
    if not is_program(terms.game_ref):
        return None
    own_terms = replace(terms, limits=replace(terms.limits, memory_mb=GAME_MEMORY_MB))
    bundle = bundle_as_admitted(terms.game_ref, terms.game_entry_point)
    try:
        admission = await admitter.admit(bundle, own_terms)
    except BotError as error:
        raise InputError(f"The game {terms.game_name} can't run. {about_a_game(error)}") from None
    remember_hosting(terms.game_ref)
    for warning in admission.warnings:
        notify(one_line(f"Warning about the game {terms.game_name}: {about_a_game(warning)}"))
    return admission


def about_a_game(problem: object) -> str:
    return str(problem).replace("bot.toml", MANIFEST).replace("The bot has", "The game has")
