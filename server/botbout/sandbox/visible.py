"""Which of the host's files a bot may read."""

import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store")
_NEEDED_BY_RUNTIMES = (
    "etc/ld.so.cache",
    "etc/alternatives",
    "etc/java*",
    "etc/crypto-policies",
    # Not all of /etc/php: a web server's pools may hold passwords.
    "etc/php/*/cli",
    "etc/php/*/mods-available",
    "etc/php.ini",
    "etc/php.d",
    "etc/dotnet",
    "etc/mono",
)
_PROGRAM_FOLDERS = {"bin", "sbin", "lib", "lib64"}
_TOOL_SETTINGS = ("etc/npmrc", "pip.conf", "go.env", "go/go.env", "*maven*/conf/settings.xml")
_CREDENTIALS = re.compile(rb"_auth|password|://[^/\s]+@")

DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")


def is_installed(path: Path) -> bool:
    """Whether it is the system's or a sample, and so no secret even when it is entered as a bot."""
    programs = path.is_relative_to("/usr") and {path.name, path.parent.name} & _PROGRAM_FOLDERS
    return bool(programs) or path == Path("/usr") or "botbout_samples" in path.parts


def system_paths(private: Sequence[Path]) -> list[str]:
    """The system's programs and libraries, less any private path that lies among them."""
    # Containers keep an application in /usr/src, and its other files are no more for bots.
    if any(secret.is_relative_to("/usr/src") for secret in private):
        private = [*private, Path("/usr/src")]
    private = [*private, *credentials_in(Path("/usr")), *credentials_in(Path("/usr/local"))]
    found = [path for pattern in _SYSTEM + _NEEDED_BY_RUNTIMES for path in Path("/").glob(pattern)]
    return [str(part) for path in found for part in _without(path, private)]


def credentials_in(prefix: Path) -> Iterator[Path]:
    """The settings of package tools that lie in an installation, and hold a password or a token."""
    for path in (path for pattern in _TOOL_SETTINGS for path in prefix.glob(pattern)):
        with suppress(OSError):
            if _CREDENTIALS.search(path.read_bytes()):
                yield path


def closed_to_others(path: Path) -> Path | None:
    """The first folder on the way to `path` that another user can't enter."""
    for folder in (*reversed(path.parents), path):
        if folder.is_dir() and not folder.stat().st_mode & stat.S_IXOTH:
            return folder
    return None


def _without(path: Path, private: Sequence[Path]) -> Iterator[Path]:
    if path in private:
        return
    if any(secret.is_relative_to(path) for secret in private):
        for child in sorted(path.iterdir()):
            yield from _without(child, private)
    else:
        yield path
