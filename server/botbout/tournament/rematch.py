"""The command that plays a match again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from botbout.games.registry import BUILT_IN, DEFAULT_GAME, read_rules, rules_as_data
from botbout.games.samples import SAMPLE_PREFIX, is_sample
from botbout.model.parameters import HUMAN, Source, with_parameters
from botbout.model.records import DEFAULT_BOT_MB, Level, Limits
from botbout.model.terms import Terms
from botbout.model.uci import UCI_PREFIX
from botbout.support.files import whole_name
from botbout.support.text import json_text, shell_command


def match_command(
    sources: Sequence[Source | None],
    terms: Terms,
    runtimes: Mapping[str, str],
    sandbox: Level | None,
    seed: str,
    opening: list[Any],
) -> str:
    """The shell command that plays this match again. A source of None is a person."""
    bots = (_bot(each) if each else HUMAN for each in sources)
    machine = [("runtime", f"{name}={path}") for name, path in runtimes.items()]
    if sandbox:
        machine.append(("sandbox", sandbox))
    deal = [("seed", seed), *[("openings", json_text(opening))] * bool(opening)]
    flags = [*_words(deal), *flags_of(terms), *_words(machine)]
    return shell_command("botbout", "match", *bots, *flags)


def flags_of(terms: Terms) -> list[str]:
    """Those that give these terms, apart from the seed and the opening."""
    flags = []
    if terms.game != DEFAULT_GAME:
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
    if terms.bot_mb != DEFAULT_BOT_MB:
        flags.append(("bot-mb", str(terms.bot_mb)))
    if terms.main:
        flags.append(("main", terms.main))
    flags += [("starter", path) for path in terms.starters]
    return list(_words(flags))


def _words(flags: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in flags:
        yield from [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]


def _bot(source: Source) -> str:
    place = UCI_PREFIX * source.is_uci + whole_name(_argument(source.path))
    return with_parameters(place, source.parameters)


def _argument(path: Path) -> str:
    if path.root and not path.is_absolute():  # stored on Linux, and read on Windows
        return path.as_posix()
    path = path.absolute()
    if is_sample(path):
        return SAMPLE_PREFIX + path.stem
    if not path.is_relative_to(Path.cwd()):
        return str(path)
    near = str(path.relative_to(Path.cwd()))
    return (
        f"./{near}" if near == HUMAN or near.startswith(("-", SAMPLE_PREFIX, UCI_PREFIX)) else near
    )
