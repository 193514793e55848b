"""What a bot uses of this machine: runtimes, and the commands that its scripts mention."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, Self

from botbout.bots.description import Description
from botbout.bots.detection.commands import runtimes_mentioned_in
from botbout.bots.detection.sources import Sources
from botbout.bots.language import Project
from botbout.bots.languages import LANGUAGES
from botbout.bots.packing.files import Files
from botbout.bots.runtime import SYSTEM_PATH
from botbout.model.environments import Environment, Installation
from botbout.model.packages import Locks

_MOST_WORDS = 10_000


def mentioned_runtimes(bot: Description, files: Files) -> set[str]:
    """Those that its scripts or its build may call."""
    mentioned = runtimes_mentioned_in(" ".join(_scripts(bot, files)))
    if language := LANGUAGES.get(bot.language):
        mentioned |= language.optional_runtimes(bot.entry, files)
    if _is_scripted(bot) and any(path.lower().endswith("makefile") for path in files):
        mentioned |= {"cc", "cxx"}
    return mentioned


class Uses(NamedTuple):
    """What a built bot rests on. Which of its words are commands is looked up each time."""

    installations: tuple[Installation, ...]
    words: frozenset[str]
    is_known: bool
    locks: Locks

    @classmethod
    def of(cls, project: Project, installations: Iterable[Installation], locks: Locks) -> Self:
        words = re.findall(r"\w[\w.+-]*", " ".join(_scripts(project.bot, project.files)), re.ASCII)
        kept = frozenset(list(dict.fromkeys(words))[:_MOST_WORDS])
        return cls(tuple(installations), kept, _has_known_interpreter(project), locks)

    def environment(self) -> Environment:
        folders = filter(os.path.isdir, SYSTEM_PATH.split(":")) if self.words else ()
        found = (self.words & _commands_in(each, os.stat(each).st_mtime_ns) for each in folders)
        commands = tuple(sorted(set().union(*found)))
        return Environment(self.installations, commands, self.is_known, self.locks)


@lru_cache(maxsize=8)
def _commands_in(folder: str, _changed_at: int) -> frozenset[str]:
    return frozenset(os.listdir(folder))


def _is_scripted(bot: Description) -> bool:
    return bool(bot.build) or bot.language in ("sh", "command")


def _scripts(bot: Description, files: Files) -> Iterator[str]:
    yield from (*bot.run, *bot.build)
    for path in files if _is_scripted(bot) else ():
        if path.lower().endswith(("makefile", ".sh", ".bash")) or path == bot.entry:
            yield Sources(files).opening(path)


def _has_known_interpreter(project: Project) -> bool:
    """Whether it runs on one of our runtimes, or is machine code and needs none."""
    bot = project.bot
    if bot.language != "command":
        return bot.language != "script"
    program = project.files.get(posixpath.normpath(bot.run[0]))
    return bool(bot.runtimes) if program is None else not program.startswith(b"#!")
