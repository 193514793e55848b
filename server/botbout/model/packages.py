"""What was fetched for a bot, and how much may be."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from botbout.errors import InputError
from botbout.support.text import shorten

PACKAGES = "packages"  # the first word of their part in an environment's name
_Amount = Annotated[int, Meta(ge=1, le=1_000_000)]


class PackageLimits(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What `--packages` says. Each limit is for one bot's packages in one language."""

    mb: _Amount = 2000
    count: _Amount = 1000
    seconds: _Amount = 600
    off: bool = False


USUAL_LIMITS = PackageLimits()


class Package(NamedTuple):
    """One that was fetched, as its own tool names it."""

    name: str
    version: str


class LeftOut(NamedTuple):
    """A requirement that could not be had."""

    requirement: str
    reason: str
    is_past_a_limit: bool = False


class Lock(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """The versions that a bot got in one language. Every machine fetches these for it."""

    language: str
    runtime_version: str
    packages: tuple[Package, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    limits: PackageLimits = USUAL_LIMITS


Locks = tuple[Lock, ...]
PackageChoice = Locks | PackageLimits | None
"""Just these versions, or the newest within these limits, or within the machine's."""


def still_hold(locks: Locks, limits: PackageLimits) -> bool:
    """Whether they have versions to keep, and other limits could not add to them."""
    is_cut_short = not limits.off and any(
        each.is_past_a_limit for lock in locks if lock.limits != limits for each in lock.left_out
    )
    return any(each.packages for each in locks) and not is_cut_short


def name_of_packages(locks: Iterable[Lock]) -> str:
    """Their part in an environment's name, or nothing if none was fetched."""
    fetched = [(lock.language, lock.packages) for lock in locks if lock.packages]
    digest = hashlib.sha256(msgspec.json.encode(fetched)).hexdigest()[:16]
    return f"{PACKAGES} {digest}" if fetched else ""


def read_package_limits(given: str) -> PackageLimits:
    """From `on`, `off`, or limits such as `mb=8000,seconds=1200`."""
    words = re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", given.lower()))
    if words in (["on"], ["off"]):
        return PackageLimits(off=words == ["off"])
    limits = dict(word.partition("=")[::2] for word in words)
    if limits and "off" not in limits:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(limits, PackageLimits, strict=False)
    raise InputError(
        f"--packages can't be {shorten(given, 60)!r}. Give on, off, or limits such as "
        "mb=8000,count=2000,seconds=1200."
    )
