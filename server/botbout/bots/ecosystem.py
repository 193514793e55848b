"""What botbout knows of a language's packages: where a bot lists them, and which tool gets them."""

import posixpath
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar, NamedTuple, Protocol

from msgspec import Struct

from botbout.bots.description import Description
from botbout.bots.packing.files import Files, quoted
from botbout.bots.runtime import Runtime
from botbout.model.environments import Installation
from botbout.model.packages import LeftOut, Package
from botbout.support.text import one_line, shorten

NOT_BY_NAME = "only a package's name and version are taken, and no URL, repository or path"


class Requirement(NamedTuple):
    """A package that a bot asks for. Each part has been checked, so it is safe to give a tool."""

    name: str
    version: str = ""
    details: tuple[str, ...] = ()  # such as extras or features

    def __str__(self) -> str:
        gap = "" if self.version.startswith(tuple("<=>!~")) else " "
        details = f"[{','.join(self.details)}]" if self.details else ""
        return f"{self.name}{details}{gap}{self.version}".strip()


class Wanted(Struct, frozen=True):
    """All that a tool is told of a bot."""

    requirements: tuple[Requirement, ...] = ()
    pins: tuple[Package, ...] = ()  # the versions to take, of those packages that are needed
    preamble: str = ""  # what else the file that we write for the tool needs
    refused: tuple[LeftOut, ...] = ()


class Registry(NamedTuple):
    """One of the organiser's. No tool, bot or log ever gets any part of it."""

    url: str  # it may have a user and a password
    authorization: str = ""
    certificates: str = ""  # a file of those to trust, beside the system's
    scope: str = ""  # the names that it serves, if not all


class Kept(NamedTuple):
    """A file in the cache of packages, or a link."""

    digest: str
    size: int
    link: str = ""


Tree = dict[str, Kept]
"""By relative path."""

Link = Callable[[str], str]
"""Gives the address at which a tool finds what a registry's page links to."""


class Unavailable(Exception):
    """These requirements can't be had. The message is the reason, for the bot's author."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason)
        self.log = log


class PastALimit(Unavailable):
    """With a higher limit, they might be had."""


class Unreachable(Exception):
    """A registry or a tool gave no answer that settles anything. The message has no credentials."""


class Tools(Protocol):
    """Runs shell scripts in the sandbox, each in a folder with `files` and the trees in `given`.

    A script gives what it leaves in $OUT, or raises Unavailable.
    """

    runtime: Runtime
    installation: Installation
    registries: list[Registry]

    async def online(
        self, script: str, files: Files, given: Mapping[str, Tree] | None = None
    ) -> Tree:
        """It finds the registries at $REGISTRY/0, $REGISTRY/1 and so on, and nothing else.

        It must run no code of a package's.
        """

    async def offline(self, script: str, files: Files, given: Mapping[str, Tree]) -> Tree: ...

    async def once(self, key: object, make: Callable[[], Awaitable[Tree]]) -> Tree:
        """What `make` gives, for every bot on this runtime. It must follow from `key` alone."""

    async def keep(self, files: Files) -> Tree: ...

    def read(self, file: Kept) -> bytes: ...

    def check_count(self, packages: int) -> None:
        """Raises Unavailable if they are too many."""

    def check_tree(self, tree: Tree) -> None:
        """Raises Unavailable if it is too large, or has a file in the place of a folder."""


class Fetched(NamedTuple):
    """A bot finds each top entry of `tree` in the folder above its own."""

    packages: list[Package]
    tree: Tree


class Ecosystem:
    """How one language's packages are fetched."""

    name: ClassVar[str]
    title: ClassVar[str]
    tool: ClassVar[str]
    common_page: ClassVar[str]  # the path of something that every registry has
    is_ours: ClassVar[bool] = False  # botbout needs it, so the limits on a bot's don't apply

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        """In the order of the bot's own list. Raises Unavailable if that can't be read."""
        raise NotImplementedError

    def lacking(self, wanted: Wanted, installation: Installation) -> list[Requirement]:
        """Those that the runtime does not plainly satisfy."""
        return list(wanted.requirements)

    def registries(self, runtime: Runtime) -> list[Registry]:
        """As the organiser's own tool is configured. Raises BotError if that is not installed."""
        raise NotImplementedError

    def tool_folders(self, runtime: Runtime) -> tuple[str, ...]:
        """What its tool needs to see, beside the runtime."""
        return ()

    def tool_programs(self) -> tuple[str, ...]:
        """Those that come with botbout. Its scripts find a copy of each on the PATH."""
        return ()

    def accept(self, path: str) -> str | None:
        """The media type to ask for, if that address of a registry is a page with links."""
        return None

    def relinked(self, page: bytes, link: Link) -> bytes:
        """Such a page, with each of the registry's own links passed through `link`."""
        return page

    async def resolve(self, wanted: Wanted, tools: Tools) -> object:
        """Raises Unavailable if the versions don't fit together. It may be quicker than `fetch`."""
        return await self.fetch(wanted, tools)

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        raise NotImplementedError

    def reason(self, log: str) -> str:
        """Why the requirements can't be had, if a failed tool's log shows that they are the cause.

        Any other failure is taken for the host's.
        """
        raise NotImplementedError

    def environment(self, folder: str) -> dict[str, str]:
        """For a bot, and its build, whose packages lie in `folder`."""
        return {}


def nearest(name: str, entry: str, files: Files) -> str | None:
    """The file of that name beside the entry, or else in the nearest folder above it.

    Its letter case does not matter, nor a .txt that Notepad added.
    """
    spellings = {path.lower().removesuffix(".txt").removesuffix(".txt"): path for path in files}
    folders = entry.split("/")[:-1] if entry in files else []
    places = ("/".join([*folders[:depth], name]) for depth in range(len(folders), -1, -1))
    found = (spellings.get(place.lower().removesuffix(".txt")) for place in places)
    return next(filter(None, found), None)


def beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def within(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": file for path, file in tree.items()}


def refused(written: str, reason: str = NOT_BY_NAME) -> LeftOut:
    return LeftOut(one_line(shorten(written, 80)), reason)


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, SyntaxError, LookupError) as error:
        cause = one_line(shorten(str(error), 200))
        raise Unavailable(f"{quoted(path)} can't be read ({cause})") from None
