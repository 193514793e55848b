"""A kit: what an entrant needs to play a contest's game at home, as a zip."""

import io
import os
import shlex
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from botbout.admission.settings import Settings, agree_terms
from botbout.bots import starter
from botbout.contest.wheel import own_wheel
from botbout.errors import BotboutError, InputError
from botbout.games import openspiel
from botbout.games.conformance import play_at_random
from botbout.games.loading.copies import files_of, is_program
from botbout.games.loading.outside_files import refusing_outside_files
from botbout.games.loading.packing import MAIN, is_private, own_files, zipped
from botbout.games.loading.trust import remember, was_run
from botbout.games.programs.state import NoLegalMoves
from botbout.games.registry import (
    BUILT_IN,
    description_of,
    find_game,
    load_game,
    public_rules,
    read_rules,
    title_of,
)
from botbout.games.samples import sample_paths
from botbout.model.records import GameRef
from botbout.model.terms import Terms
from botbout.support.files import name_as_text
from botbout.support.text import listed, one_line
from botbout.tournament.rematch import flags_of

_MOST_MB = 50


def check_extras(paths: Sequence[str], game: GameRef, data: Path) -> None:
    """Refuses what an organiser can't have meant to hand out."""
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no file or folder {str(path)!r} for the kit.")
        real = path.resolve()
        if data.resolve().is_relative_to(real) or real.is_relative_to(data.resolve()):
            raise InputError(f"A kit is public, and {str(path)!r} has the site's own data.")
        if (within := _within(game, path)) and is_private(f"{within}/"):
            raise InputError(f"A kit is public, and {str(path)!r} is in the game's private folder.")
    if sum(file.stat().st_size for _, file in _extras(paths, game)) > _MOST_MB * 2**20:
        raise InputError(f"A kit's files take more than {_MOST_MB} MiB. Leave some out.")


def try_kit(found: GameRef, extras: Sequence[str]) -> None:
    """Plays one match from the unpacked kit, as an entrant would. Raises InputError if it fails."""
    game = load_game(found)
    rules = public_rules(game, read_rules(game, {}))
    terms = replace(agree_terms(Settings(), found), rules=rules)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(make_kit(terms, extras, []))).extractall(folder)
        try:
            unpacked = find_game(os.path.join(folder, _place(found))) if found.digest else found
            if was_run(found):  # it has only fewer files
                remember(unpacked)
            with refusing_outside_files(unpacked), suppress(NoLegalMoves):
                play_at_random(load_game(unpacked), rules)
        except BotboutError as error:
            raise InputError(
                f"The kit of {game.name} does not play. A kit has no private folder, so the game "
                f"must do without it under its default rules. {error}"
            ) from None


def what_is_published(found: GameRef, extras: Sequence[str]) -> str:
    """The organiser's own files in the kit, folder by folder."""
    folders: dict[str, list[str]] = {}
    for name in sorted({*_game_files(found), *dict(_extras(extras, found))}):
        folder, _, file = name.rpartition("/")
        folders.setdefault(f"{folder}/: " if folder else "", []).append(file)
    lines = [folder + listed(files) for folder, files in folders.items()]
    lines.append("a README, the starters, the samples, and botbout itself")
    return "".join(f"\n  {one_line(line)}" for line in lines)


@cache  # anyone may ask for a kit, and this unzips both games
def is_withdrawn(edition: GameRef, offered: GameRef) -> bool:
    """Whether its kit would have a file that has since been made private, or removed."""
    then, now = (
        {name for name in files_of(each) if not is_private(name)} if each.digest else set()
        for each in (edition, offered)
    )
    return not then <= now


def make_kit(terms: Terms, extras: Sequence[str], languages: Sequence[str]) -> bytes:
    """`terms` hold the public rules alone."""
    game, own = load_game(terms.game_ref), _game_files(terms.game_ref)
    rules = read_rules(game, terms.rules)
    files = {f"samples/{path.name}": path.read_bytes() for path in sample_paths(game)}
    for language in languages:
        name, text = starter("my_bot", language, game, rules)
        files[f"starters/{name}"] = text.encode()
    files["README.md"] = _readme(terms, own).encode()
    files |= {name: file.read_bytes() for name, file in _extras(extras, terms.game_ref)}
    return zipped(files | own | dict([own_wheel()]))


def _place(game: GameRef) -> str:
    """The game's file or folder in the kit."""
    place = Path(game.place)
    is_lone = place.suffix.lower() == ".py" and len(files_of(game)) == 1
    return place.name if is_lone else f"./{place.name.removesuffix('.py')}"


def _game_files(game: GameRef) -> dict[str, bytes]:
    if not game.digest:
        return {}
    files, place = files_of(game), _place(game)
    if not place.startswith("./"):
        return {place: files[MAIN]}
    return {f"{place[2:]}/{name}": data for name, data in files.items() if not is_private(name)}


def _extras(paths: Sequence[str], game: GameRef) -> Iterator[tuple[str, Path]]:
    """Of a folder, no link or private folder. The game's own files have their place already."""
    for path in map(Path, paths):
        for file in own_files(path) if path.is_dir() else [path]:
            inner = file.relative_to(path).as_posix()
            is_link = file != path and file.is_symlink()
            if file.is_file() and not (is_link or is_private(inner) or _within(game, file)):
                yield name_as_text(file.relative_to(path.parent).as_posix()), file


def _within(game: GameRef, path: Path) -> str | None:
    """The path from the game's folder, if it lies there."""
    folder, real = Path(game.place).resolve(), path.resolve()
    is_inside = game.digest and real.is_relative_to(folder)
    return real.relative_to(folder).as_posix() if is_inside else None


def _readme(terms: Terms, own: dict[str, bytes]) -> str:
    game, found = load_game(terms.game_ref), terms.game_ref
    flags = shlex.join(flags_of(replace(terms, game=_place(found) if own else terms.game)))
    is_openspiel = terms.game.startswith(openspiel.PREFIX)
    needs_openspiel = is_openspiel or any(
        name.endswith(".py") and (b"pyspiel" in data or b"openspiel" in data)
        for name, data in own.items()
    )
    install = [f"./{own_wheel()[0]}{'[openspiel]' * needs_openspiel}"]
    if own and (requirements := f"{_place(found)[2:]}/requirements.txt") in own:
        install += ["-r", requirements]
    is_installed = not (own or is_openspiel or terms.game in BUILT_IN)
    package = "The game is a package of its own. Get it from the organiser, and install it too.\n"
    program = "The game is a program, so you also need its interpreter or compiler.\n"
    return f"""# {title_of(game.name, game)}

{description_of(game, terms.rules)}

## Install botbout

You need Python 3.11 or newer on Linux, which on Windows means WSL 2. In this folder:

```sh
python3 -m venv .venv
. .venv/bin/activate
pip install {shlex.join(install)}
```

{package * is_installed}{program * is_program(found)}\
`botbout doctor` says whether the sandbox works, and what to install if not.

## Try a bot

`starters/` has a small bot in each language. Edit one at CHANGE THIS. Then run these commands in
this folder. They use the contest's rules and limits.

```sh
botbout check starters/my_bot.py {flags}
botbout run {" ".join(["starters/my_bot.py"] * terms.seats)} {flags}
```

The second plays your bot against itself. To meet others, name them in its place: any that come with
this kit are in `samples/` and its other folders. Watch the matches in `results/index.html`, and
upload your bot on the contest's site.
"""
