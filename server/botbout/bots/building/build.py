"""Runs a build in the sandbox, and keeps its result for later runs."""

import hashlib
import json
import os
import platform
import re
import shutil
import tempfile
from collections import ChainMap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import trio
from msgspec.structs import replace

from botbout.bots.building.build_hints import build_hint
from botbout.bots.building.packages import NO_PACKAGES, Packages
from botbout.bots.errors import BotError
from botbout.bots.language import Recipe
from botbout.bots.languages import RUNTIMES
from botbout.bots.packing.archives import largest_tar, read_archive
from botbout.bots.packing.files import LARGEST_ROOM, MIB, USUAL_ROOM, Files, Room, write_files
from botbout.bots.runtime import SYSTEM_PATH, Runtime, search_path, visible_folders
from botbout.errors import HostError
from botbout.model.problems import Problem
from botbout.model.records import Level, Program
from botbout.sandbox import Finished, Quota, Sandbox
from botbout.support.error_places import place_of_error
from botbout.support.files import cache_folder
from botbout.support.text import printable

BUILD_SECONDS = 120
BUILD_QUOTA = Quota(memory_mb=2048, processes=256, scratch_mb=1024, files=100_000, building=True)
_CACHE_BYTES = 2048 * MIB

# Only tar may write to stdout.
_SCRIPT = """set -e
export BESIDE="$PWD/../beside"
mkdir "$TMPDIR/bot" "$TMPDIR/built"
cp -R . "$TMPDIR/bot"
cd "$TMPDIR/bot"
/bin/sh -ec "$1" >&2
cd "$TMPDIR/$2"
exec tar -cf - .
"""
# Every runtime's, since an author's own build command may call any of them.
_ENVIRONMENT = dict(ChainMap(*(dict(kind.build_environment) for kind in RUNTIMES.values())))
_FIRST_ERROR = re.compile(
    # rustc and CMake go on in the next line.
    r"^.{0,200}?(?:\berror\b|undefined|not found|\.go:\d|\*\*\*).*(?:\n *--> .*|(?<=:)\n  .*)?",
    re.M | re.I,
)


async def build(
    sandbox: Sandbox,
    recipe: Recipe,
    runtimes: Sequence[Runtime],
    packages: Packages = NO_PACKAGES,
    *,
    result: str = "built",
) -> Files:
    """What the recipe leaves in the folder `result`: "built", or "bot" where it ran."""
    cached = await trio.to_thread.run_sync(
        _cache_file, recipe, runtimes, packages, result, sandbox.level
    )
    with suppress(OSError, BotError):
        checksum, _, archive = cached.read_bytes().partition(b"\n")
        if checksum == _checksum(archive):
            with suppress(OSError):
                os.utime(cached)  # for `_trim`
            return read_archive(archive)
    if not shutil.which("tar", path=SYSTEM_PATH):
        raise HostError("Building a bot needs tar, which this machine does not have. Install it.")
    # The bot's own files, which may be a large model, are copied in and may be copied out.
    own_mb = sum(map(len, recipe.files.values())) // MIB
    room = Room(min(USUAL_ROOM.packed_mb + own_mb // 4, LARGEST_ROOM.packed_mb))
    quota = replace(
        BUILD_QUOTA,
        memory_mb=BUILD_QUOTA.memory_mb + 2 * own_mb,
        scratch_mb=BUILD_QUOTA.scratch_mb + 2 * own_mb,
    )
    root = sandbox.new_folder()
    try:
        write_files(recipe.files, root / "bot")
        write_files(recipe.beside, root / "beside")
        program = Program(
            str(root),
            ("/bin/sh", "-c", _SCRIPT, "sh", packages.linking + recipe.script, result),
            {"PATH": search_path(runtimes), **_ENVIRONMENT, **packages.environment},
            (*visible_folders(runtimes), *packages.folders),
        )
        finished = await sandbox.run(
            program, quota, seconds=BUILD_SECONDS, max_output=largest_tar(room)
        )
    finally:
        shutil.rmtree(root)
    if finished.status != 0 or finished.stopped:
        log = printable(finished.log).rstrip()
        file, line = place_of_error(log, recipe.files)
        cause = _cause(finished, quota, room)
        hint, operator_hint = build_hint(log), recipe.operator_hint
        if lacking := packages.warning():  # the likeliest cause
            cause, operator_hint = f"{cause.rstrip('.')}. {lacking.cause}", lacking.operator_hint
        raise BotError(Problem(cause, hint, operator_hint, file, line, log))
    try:
        files = read_archive(finished.stdout, room)
    except BotError as error:
        cause = f"What its build made is refused. {error.problem.cause}"
        raise BotError(replace(error.problem, cause=cause)) from None
    _keep(cached, _checksum(finished.stdout) + b"\n" + finished.stdout)
    return files


def _cause(finished: Finished, quota: Quota, room: Room) -> str:
    if finished.stopped:
        limit = {
            "time": f"took more than {BUILD_SECONDS} s",
            "memory": f"used more than {quota.memory_mb} MiB of memory",
            "processes": f"started more than {quota.processes} processes",
            "scratch": f"wrote more than {quota.scratch_mb} MiB",
            "files": f"made more than {quota.files:,} files",
            "closed": "made a folder that can't be listed",
            "output": f"made more than {room.unpacked // MIB} MiB of files",
        }[finished.stopped]
        return f"Its build was stopped: it {limit}."
    if first := _FIRST_ERROR.search(printable(finished.log)):
        said = " ".join(first[0].split())[:300]
        return f"Its build failed: {said}"
    return f"Its build failed with status {finished.status}."


def _cache_file(
    recipe: Recipe, runtimes: Sequence[Runtime], packages: Packages, result: str, level: Level
) -> Path:
    # The system is part of the key, since machines may share a home folder. At landlock a build may
    # do less, and may make do with that.
    system = [platform.machine(), *platform.libc_ver(), level == "landlock"]
    tools = [(runtime.path, runtime.version) for runtime in runtimes]
    sources = [
        {path: _checksum(data).decode() for path, data in files.items()}
        for files in (recipe.files, recipe.beside)
    ]
    key = json.dumps([_SCRIPT, recipe.script, result, system, tools, sources, *packages.names])
    return cache_folder("builds") / _checksum(key.encode()).decode()


def empty_build_cache() -> None:
    """The way to erase one bot's builds, since nothing says whose each is."""
    shutil.rmtree(cache_folder("builds"), ignore_errors=True)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def _keep(path: Path, data: bytes) -> None:
    """Whole or not at all, as another run may be reading. With no cache we only lose time."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, "build").write_bytes(data)
            Path(folder, "build").replace(path)
        _trim(path.parent)


def _trim(cache: Path) -> None:
    """Keeps the builds that were used last, as many as fit."""
    builds = {path: path.stat() for path in cache.iterdir() if path.is_file()}
    size = 0
    for path in sorted(builds, key=lambda path: builds[path].st_mtime_ns, reverse=True):
        size += builds[path].st_size
        if size > _CACHE_BYTES:
            path.unlink(missing_ok=True)
