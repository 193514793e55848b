"""Private. From the paths that a user gave to bots that are ready to play."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import trio

from botbout import summaries
from botbout.bots import BotError, Bundle, bot_name, distinct_names, find_bots, pack, sample_paths
from botbout.errors import InputError
from botbout.games.registry import BUILT_IN, read_rules, rules_as_data
from botbout.records import BotRef, Level, Limits, MatchReport
from botbout.runners import Vetter
from botbout.runners.arena import Arena
from botbout.settings import Terms
from botbout.text import one_line, suggest

_SAMPLE = "sample:"


class Admitted(NamedTuple):
    bot: BotRef
    path: Path


class Refused(NamedTuple):
    name: str
    path: Path
    error: BotError


def locate(bot: str, game_name: str) -> Path:
    """The path that an argument stands for. `sample:champion` is a sample bot."""
    if bot.startswith(_SAMPLE):
        samples = {path.stem: path for path in sample_paths(game_name)}
        if (name := bot.removeprefix(_SAMPLE)) not in samples:
            raise InputError(f"{game_name} has no sample bot {name!r}. {suggest(name, samples)}")
        return samples[name]
    if not bot or not os.path.lexists(bot):
        raise InputError(f"There is no file or folder {bot!r}. Check the path.")
    return Path(bot)


def league_paths(folder: str, game_name: str, out: Path) -> list[Path]:
    """The bots in a folder. Results that were written there are none."""
    path = locate(folder, game_name)
    if not os.path.isdir(path):
        raise InputError(
            f"{folder!r} is one bot, and a league needs more. Give a folder of bots, or name "
            "several. To try one bot, use botbout check."
        )
    found = [
        each
        for each in find_bots(path)
        if os.path.realpath(each) != os.path.realpath(out)
        and not os.path.exists(each / "botbout.db")
    ]
    if not found:
        raise InputError(f"The folder {folder!r} holds no bots. Put one file in it for each bot.")
    return found


async def admit(
    vetter: Vetter,
    paths: Sequence[Path],
    terms: Terms,
    keep: Callable[[Bundle], None] | None = None,
) -> tuple[list[Admitted], list[Refused]]:
    """Packs and builds the bots, several at a time, and gives each a name of its own."""
    names = [bot_name(path) if os.path.exists(path) else one_line(path.stem) for path in paths]
    outcomes: dict[int, str | BotError] = {}
    waiting = iter(enumerate(paths))

    async def admit_some() -> None:
        for position, path in waiting:
            await trio.lowlevel.checkpoint()
            try:
                bundle = pack(path)
                names[position] = bundle.name
                await vetter.vet(bundle, terms)
            except BotError as error:
                outcomes[position] = error
            else:
                outcomes[position] = bundle.digest
                if keep:
                    keep(bundle)

    async with trio.open_nursery() as nursery:
        for _ in range(vetter.vets_at_once):
            nursery.start_soon(admit_some)
    admitted, refused = [], []
    for position, name in enumerate(distinct_names(names)):
        if isinstance(outcome := outcomes[position], BotError):
            refused.append(Refused(name, paths[position], outcome))
        else:
            admitted.append(Admitted(BotRef(name, outcome), paths[position]))
    return admitted, refused


async def admit_all(arena: Arena, paths: Sequence[Path], terms: Terms) -> list[BotRef]:
    admitted, refused = await admit(arena, paths, terms)
    if refused:
        raise InputError(f"{refused[0].name} can't play: {refused[0].error}")
    return [each.bot for each in admitted]


def match_command(
    paths: Sequence[Path],
    terms: Terms,
    runtimes: Mapping[str, str],
    sandbox: Level | None,
    seed: str,
) -> str:
    """The shell command that plays this match again."""
    words = ["botbout", "match", *(_argument(path, terms.game_name) for path in paths)]
    flags = [("seed", seed)]
    if terms.game != "dynamite":
        flags.append(("game", terms.game))
    game = BUILT_IN.get(terms.game)
    usual = rules_as_data(read_rules(game, {})) if game else {}
    for key, value in terms.rules.items():
        if key not in usual or usual[key] != value:
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            flags.append(("rule", f"{key}={text}"))
    for key, value in msgspec.structs.asdict(terms.limits).items():
        if value != getattr(Limits(), key):
            flags.append((key.replace("_", "-"), str(value)))
    flags += [("runtime", f"{name}={path}") for name, path in runtimes.items()]
    if sandbox:
        flags.append(("sandbox", sandbox))
    for name, value in flags:
        words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
    return one_line(shlex.join(words))


def _argument(path: Path, game_name: str) -> str:
    path = path.absolute()
    if path in sample_paths(game_name):
        return _SAMPLE + path.stem
    if not path.is_relative_to(Path.cwd()):
        return str(path)
    near = str(path.relative_to(Path.cwd()))
    return f"./{near}" if near.startswith(("-", _SAMPLE)) else near


def summarise(
    report: MatchReport, command: Callable[[], str | None], number: int | None = None
) -> summaries.Match:
    """A match in its public form. `command` is asked only if a seat has a fault."""
    seats = [
        summaries.Seat(
            bot=seat.bot,
            score=seat.score,
            rank=seat.rank,
            fault=summaries.Fault(**msgspec.structs.asdict(seat.fault), command=command())
            if seat.fault
            else None,
        )
        for seat in report.seats
    ]
    return summaries.Match(
        id=number,
        game=report.game,
        seed=report.seed,
        rounds=report.rounds,
        sandbox=report.sandbox,
        seats=seats,
    )
