"""JavaScript's packages, fetched with npm."""

import base64
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from botbout.bots.code import suffix_of
from botbout.bots.description import Description
from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    Link,
    Registry,
    Requirement,
    Tools,
    Unavailable,
    Wanted,
    beside,
    nearest,
    reading,
    refused,
)
from botbout.bots.host_tools import setting_of
from botbout.bots.packing.files import Files
from botbout.bots.runtime import Runtime
from botbout.model.environments import Installation
from botbout.model.packages import Package
from botbout.support.parsing import read_json
from botbout.support.text import decode

_NAME = r"(?:@\w[\w.-]{0,100}/)?\w[\w.-]{0,200}"
_RANGE = re.compile(
    rf"(npm:{_NAME}@?)?(?!\s*\.)[\w.^~<>=|*+ -]{{0,200}}(?<!\.tgz)(?<!\.tar)(?<!\.gz)", re.A | re.I
)
_EXACT = re.compile(rf"(npm:{_NAME}@)?\d+\.\d+\.\d+(-[\w.-]{{1,80}})?(\+[\w.-]{{1,80}})?", re.A)
_INSIDE = "/node_modules/"  # a package's name in a lock is its place, as in a/node_modules/b
_PLACE = re.compile(rf"{_NAME}(?:{_INSIDE}{_NAME}){{0,20}}", re.A)
_OPTIONAL = "optional"
_REASONS = {
    "E404": "the registry does not have it, or a package that it needs",
    "EBADPLATFORM": "it is for another system",
    "ERESOLVE": "it does not fit the versions of the bot's other packages",
    **dict.fromkeys(
        ("ETARGET", "ENOVERSIONS", "EINVALIDTAGNAME", "EINVALIDPACKAGENAME"),
        "the registry has no such version of it, or of a package that it needs",
    ),
    **dict.fromkeys(
        ("EUNSUPPORTEDPROTOCOL", "EALLOWGIT", "EALLOWREMOTE", "ENOENT", "EACCES"),
        "a package that it needs is given by a URL, a repository or a path",
    ),
}
_NO_SETTINGS = '--globalconfig="$TMPDIR/none"'  # the machine's may name files that are closed
_SETTINGS = """
git=/bin/false
script-shell=/bin/false
ignore-scripts=true
audit=false
fund=false
update-notifier=false
progress=false
fetch-retries=0
fetch-timeout=0
lockfile-version=3
"""


class _Manifest(Struct, rename="camel"):
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}
    optional_dependencies: dict[str, str] = {}


class _Locked(Struct, rename="camel"):
    name: str = ""
    version: str = ""
    dev: bool = False
    has_install_script: bool = False


class _OldLocked(_Locked):
    dependencies: dict[str, "_OldLocked"] = {}


class _LockFile(Struct):
    packages: dict[str, _Locked] = {}
    dependencies: dict[str, _OldLocked] = {}  # of npm 6


class JavaScriptPackages(Ecosystem):
    """Install scripts run afterwards, offline."""

    name, title, tool = "javascript", "JavaScript", "npm"
    common_page = "ms"

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        if (path := nearest("package.json", bot.entry, files)) is None:
            return Wanted()
        with reading(path):
            manifest = msgspec.convert(read_json(decode(files[path])), _Manifest)
        asked = (manifest.dev_dependencies if bot.build else {}) | manifest.dependencies
        requirements, left_out = [], []
        for name, version in (asked | manifest.optional_dependencies).items():
            if beside(path, f"node_modules/{name}/package.json") in files:
                continue
            if re.fullmatch(_NAME, name, re.A) and _RANGE.fullmatch(version):
                details = (_OPTIONAL,) if name in manifest.optional_dependencies else ()
                requirements.append(Requirement(name, version, details))
            else:
                left_out.append(refused(name))
        locks = (beside(path, name) for name in ("npm-shrinkwrap.json", "package-lock.json"))
        pins: list[Package] = []
        if lock := next((each for each in locks if each in files), None):
            with reading(lock):
                pins = list(_packages_of(_read_lock(files[lock]), with_dev=bool(bot.build)))
        return Wanted(tuple(requirements), tuple(pins), refused=tuple(left_out))

    def registries(self, runtime: Runtime) -> list[Registry]:
        path = f"{os.path.dirname(runtime.path)}:{os.environ.get('PATH', '')}"
        listing = setting_of(
            runtime.companion("npm"), "config", "list", "--json", env={"PATH": path}
        )
        settings = json.loads(listing)
        secrets = _read_npmrc(settings["globalconfig"]) | _read_npmrc(settings["userconfig"])
        found = {key: url for key, url in settings.items() if re.fullmatch("@.*:registry", key)}
        found[""] = settings["registry"]
        return [
            Registry(url, _authorization(url, secrets), settings.get("cafile") or "", scope)
            for scope, url in found.items()
        ]

    def accept(self, path: str) -> str | None:
        is_tarball = "/-/" in path
        return None if is_tarball else "application/vnd.npm.install-v1+json, application/json;q=0.8"

    def relinked(self, page: bytes, link: Link) -> bytes:
        package = msgspec.json.decode(page, type=dict[str, Any])
        for version in msgspec.convert(
            package.get("versions", {}), dict[str, dict[str, Any]]
        ).values():
            if isinstance(dist := version.get("dist"), dict) and "tarball" in dist:
                dist["tarball"] = link(str(dist["tarball"]))
        return msgspec.json.encode(package)

    def reason(self, log: str) -> str:
        code = re.search(r"^npm (?:error|ERR!) code (\S+)", log, re.MULTILINE)
        if "/bin/false" in log or "git error" in log:
            return _REASONS["EUNSUPPORTEDPROTOCOL"]
        return _REASONS.get(code[1] if code else "", "")

    async def resolve(self, wanted: Wanted, tools: Tools) -> bytes:
        """Gives npm's lock file."""
        script = f"{_install(tools)} --package-lock-only"
        made = await tools.online(script, _project(wanted, tools))
        return tools.read(made["package-lock.json"])

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        tree = await tools.online(_install(tools), _project(wanted, tools))
        del tree[".npmrc"]
        tree.pop("node_modules/.package-lock.json", None)  # it has the gateway's passing address
        lock = _read_lock(tools.read(tree.pop("package-lock.json")))
        packages = list(_packages_of(lock, with_dev=True))
        if any(
            not _EXACT.fullmatch(each.version) for place, each in lock.packages.items() if place
        ):
            raise Unavailable(_REASONS["EUNSUPPORTEDPROTOCOL"])
        if any(each.has_install_script for each in lock.packages.values()):
            prefix = shlex.quote(os.path.dirname(os.path.dirname(tools.runtime.path)))
            npm = shlex.quote(tools.runtime.companion("npm"))
            script = f"""
                cp -RP project/. "$OUT"; cd "$OUT"
                export npm_config_nodedir={prefix} npm_config_dangerously_allow_all_scripts=true
                exec {npm} rebuild --offline {_NO_SETTINGS}
            """
            tree = await tools.offline(script, {}, {"project": tree})
        kept = {path: file for path, file in tree.items() if path.startswith("node_modules/")}
        return Fetched(packages, kept)


class TypeScriptCompiler(JavaScriptPackages):
    """One version for every bot, whichever its author uses."""

    name, title, is_ours = "typescript", "TypeScript", True

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        return Wanted((Requirement(self.name, "5.9.3"),) if is_typescript(bot.entry) else ())

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        packages, tree = await super().fetch(wanted, tools)
        return Fetched(packages, {path.partition("/")[2]: file for path, file in tree.items()})


def is_typescript(path: str) -> bool:
    return suffix_of(path) in (".ts", ".mts", ".cts") and not path.lower()[:-3].endswith(
        (".d", ".d.")
    )


def _install(tools: Tools) -> str:
    npm = shlex.quote(tools.runtime.companion("npm"))
    return f'cp -R . "$OUT"; cd "$OUT"; exec {npm} install {_NO_SETTINGS}'


def _project(wanted: Wanted, tools: Tools) -> Files:
    manifest: dict[str, dict[str, str]] = {"dependencies": {}, "optionalDependencies": {}}
    for name, version, details in wanted.requirements:
        manifest["optionalDependencies" if details else "dependencies"][name] = version
    # Only the first format can do with names and versions alone: npm looks up the rest.
    lock: dict[str, Any] = {"lockfileVersion": 1, "requires": True, "dependencies": {}}
    for place, version in sorted(wanted.pins):
        *above, name = place.split(_INSIDE)
        with suppress(KeyError):
            parent = lock
            for each in above:
                parent = parent["dependencies"][each]
            parent.setdefault("dependencies", {})[name] = {"version": version}
    registries = "".join(
        f"{each.scope or 'registry'}=${{REGISTRY}}/{place}/\n"
        for place, each in enumerate(tools.registries)
    )
    files = {"package.json": json.dumps(manifest), ".npmrc": _SETTINGS + registries}
    files |= {"package-lock.json": json.dumps(lock)} if wanted.pins else {}
    return {name: text.encode() for name, text in files.items()}


def _read_lock(data: bytes) -> _LockFile:
    return msgspec.convert(read_json(decode(data)), _LockFile)


def _packages_of(lock: _LockFile, *, with_dev: bool) -> Iterator[Package]:
    def nested(above: str, locked: dict[str, _OldLocked]) -> Iterator[tuple[str, _Locked]]:
        for name, each in locked.items():
            yield f"{above}node_modules/{name}", each
            yield from nested(f"{above}node_modules/{name}/", each.dependencies)

    for path, each in lock.packages.items() or nested("", lock.dependencies):
        place = path.removeprefix("node_modules/")
        is_alias = each.name not in ("", place.rpartition(_INSIDE)[2])
        version = f"npm:{each.name}@{each.version}" if is_alias else each.version
        is_fetched = place != path and _PLACE.fullmatch(place) and _EXACT.fullmatch(version)
        if is_fetched and (with_dev or not each.dev):
            yield Package(place, version)


def _read_npmrc(path: str) -> dict[str, str]:
    """npm lists every setting but its credentials."""
    try:
        text = os.path.expandvars(decode(Path(path).read_bytes()))
    except OSError:
        return {}
    return dict(re.findall(r"""^\s*(//\S+?)\s*=\s*["']?([^\s"']*)""", text, re.MULTILINE))


def _authorization(url: str, secrets: dict[str, str]) -> str:
    place = url.partition(":")[2].rstrip("/")
    while place.startswith("//"):
        if token := secrets.get(f"{place}/:_authToken"):
            return f"Bearer {token}"
        if pair := secrets.get(f"{place}/:_auth"):
            return f"Basic {pair}"
        if password := secrets.get(f"{place}/:_password"):
            user = secrets.get(f"{place}/:username", "").encode()
            return f"Basic {base64.b64encode(user + b':' + base64.b64decode(password)).decode()}"
        place = place.rpartition("/")[0]
    return ""
