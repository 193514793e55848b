"""A bot's packages in all its languages, and how its build and its matches see them."""

import re
import shlex
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import trio

from botbout.bots.description import Description
from botbout.bots.detection.sources import Sources
from botbout.bots.ecosystem import Ecosystem, Requirement, Unavailable, Wanted
from botbout.bots.fetching.fetcher import Fetcher, Request, Supplied
from botbout.bots.languages import LANGUAGES
from botbout.bots.runtime import Runtime
from botbout.model.environments import Installation
from botbout.model.packages import USUAL_LIMITS, LeftOut, Locks, PackageChoice, PackageLimits
from botbout.model.problems import Problem
from botbout.support.text import listed_few, one_line

_MOST_REASONS = 12


class Packages(NamedTuple):
    """All that was fetched for one bot."""

    supplied: tuple[tuple[Ecosystem, Supplied], ...] = ()
    refused: tuple[LeftOut, ...] = ()

    @property
    def locks(self) -> Locks:
        return tuple(each.lock for _, each in self.supplied)

    @property
    def names(self) -> list[str]:
        """Equal names mean equal files."""
        return [each.name for _, each in self.supplied if each.folder]

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(str(each.folder) for _, each in self.supplied if each.folder)

    @property
    def paths(self) -> list[str]:
        return [path for _, each in self.supplied for path in each.paths]

    @property
    def environment(self) -> dict[str, str]:
        used = (own.environment(str(each.folder)) for own, each in self.supplied if each.folder)
        return {name: value for variables in used for name, value in variables.items()}

    @property
    def links(self) -> list[Path]:
        """What the folder above the bot's own has a link to."""
        return [path for folder in self.folders for path in Path(folder).iterdir()]

    @property
    def linking(self) -> str:
        """Those links, as a build's script makes them."""
        return "".join(f"ln -s {shlex.quote(str(path))} ..\n" for path in self.links)

    def warning(self) -> Problem | None:
        """Names what the bot asks for, and does not get."""
        by_reason: dict[str, list[str]] = {}
        for each in (*(one for lock in self.locks for one in lock.left_out), *self.refused):
            by_reason.setdefault(each.reason, []).append(each.requirement)
        if not by_reason:
            return None
        reasons = list(by_reason.items())
        said = [
            f"{listed_few(names)} can't be had: {why}." for why, names in reasons[:_MOST_REASONS]
        ]
        if others := [name for _, names in reasons[_MOST_REASONS:] for name in names]:
            said.append(f"Nor can {listed_few(others)}.")
        hint = "That does no harm if the bot runs without it. Otherwise check its name and version."
        if any(lock.limits.off and lock.left_out for lock in self.locks):
            hint = "Ask the organiser if you need it."
            return Problem(one_line(" ".join(said)), hint, "Leave out --packages off to fetch it.")
        is_limit = any(each.is_past_a_limit for lock in self.locks for each in lock.left_out)
        raise_it = "To raise a limit, give --packages mb=N,count=N,seconds=N." * is_limit
        return Problem(one_line(" ".join(said)), hint, raise_it)


NO_PACKAGES = Packages()


async def gather(
    fetcher: Fetcher,
    digest: str,
    bot: Description,
    sources: Sources,
    runtimes: Mapping[str, Runtime],
    installation_of: Callable[[str], Awaitable[Installation]],
    choice: PackageChoice,
) -> Packages:
    """Raises NotFetched."""
    limits = choice if isinstance(choice, PackageLimits) else fetcher.limits
    locks = choice if isinstance(choice, tuple) else None
    supplied: list[tuple[Ecosystem, Supplied]] = []
    refused: list[LeftOut] = []
    for language in LANGUAGES.values():
        for ecosystem in language.ecosystems:
            lock = next((each for each in locks or () if each.language == ecosystem.name), None)
            runtime = runtimes.get(language.runtimes[0].name)
            if runtime is None or (locks is not None and lock is None):
                continue
            installation = await installation_of(runtime.name)
            wanted = await trio.to_thread.run_sync(_wanted, ecosystem, bot, sources, installation)
            refused += wanted.refused
            if wanted.requirements or wanted.refused:
                ranked = await trio.to_thread.run_sync(_mentioned_first, wanted, sources)
                request = Request(ecosystem, wanted, ranked, runtime, installation, digest)
                allowed = USUAL_LIMITS if ecosystem.is_ours else limits
                supplied.append((ecosystem, await fetcher.supply(request, lock, allowed)))
    return Packages(tuple(supplied), tuple(refused))


def _wanted(
    ecosystem: Ecosystem, bot: Description, sources: Sources, installation: Installation
) -> Wanted:
    try:
        return ecosystem.wanted(bot, sources.files, installation)
    except Unavailable as error:
        return Wanted(refused=(LeftOut(f"Its packages for {ecosystem.title}", str(error)),))


def _mentioned_first(wanted: Wanted, sources: Sources) -> tuple[Requirement, ...]:
    if len(wanted.requirements) < 2:
        return wanted.requirements
    words = {word for path in sources.own for word in _words(sources.opening(path))}
    return tuple(sorted(wanted.requirements, key=lambda each: words.isdisjoint(_words(each.name))))


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]{3,}", text.lower())
