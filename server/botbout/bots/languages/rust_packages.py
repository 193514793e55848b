"""Rust's crates, fetched with Cargo."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from botbout.bots.description import Description
from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    Link,
    Registry,
    Requirement,
    Tools,
    Wanted,
    beside,
    reading,
    refused,
    within,
)
from botbout.bots.host_tools import run_on_host
from botbout.bots.languages.cargo import manifests
from botbout.bots.packing.files import Files, write_files
from botbout.bots.runtime import Runtime
from botbout.errors import HostError
from botbout.model.environments import Installation
from botbout.model.packages import Package
from botbout.support.parsing import read_toml
from botbout.support.text import decode

_NAME = re.compile(r"\w[\w+.-]{0,80}", re.ASCII)  # also a feature's
_RANGE = re.compile(r"[\w.^~<>=*+, -]{1,100}", re.ASCII)
_TABLES = ("dependencies", "build-dependencies", "dev-dependencies")  # a build resolves all three
_NO_DEFAULTS = "!default"
_OURS = "botbout-wanted"
_VENDORED = b'source.crates-io.replace-with = "fetched"\nsource.fetched.directory = "crates"\n'


class _Dependency(Struct, rename="kebab"):
    version: str = ""
    package: str = ""
    features: list[str] = []
    default_features: bool = True
    workspace: bool = False
    path: str = ""
    git: str = ""
    registry: str = ""
    registry_index: str = ""


class _Locked(Struct):
    name: str
    version: str
    source: str = ""


class _LockFile(Struct):
    package: list[_Locked] = []


class RustPackages(Ecosystem):
    """They are vendored, and the bot's build compiles them."""

    name, title, tool = "rust", "Rust", "cargo"
    common_page = "config.json"

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        if any(path.endswith("/.cargo-checksum.json") for path in files):  # from `cargo vendor`
            return Wanted()
        tables = {}
        for path in manifests(files):
            with reading(path):
                tables[path] = read_toml(decode(files[path]))
        requirements, left_out, pins = [], [], []
        for path, table in tables.items():
            with reading(path):
                dependencies = list(_dependencies(table, list(tables.values())))
            for each in dependencies:
                if each.path and beside(path, f"{each.path}/Cargo.toml") in files:
                    continue
                is_elsewhere = each.path or each.git or each.registry or each.registry_index
                is_plain = all(map(_NAME.fullmatch, (each.package, *each.features)))
                if is_elsewhere or not is_plain or not _RANGE.fullmatch(each.version or "*"):
                    left_out.append(refused(each.package))
                else:
                    details = (
                        *sorted(set(each.features)),
                        *[_NO_DEFAULTS] * (not each.default_features),
                    )
                    requirements.append(Requirement(each.package, each.version or "*", details))
            if (lock := beside(path, "Cargo.lock")) in files:
                with reading(lock):
                    pins += _packages_of(files[lock])
        return Wanted(
            tuple(dict.fromkeys(requirements)), tuple(sorted(set(pins))), refused=tuple(left_out)
        )

    def registries(self, runtime: Runtime) -> list[Registry]:
        """The one that stands in for Cargo's default, or else that."""
        cargo = runtime.companion("cargo")
        settings, name = _settings("config"), "crates-io"
        for _ in range(10):
            name = settings.get("source", {}).get(name, {}).get("replace-with", name)
        certificates = os.environ.get("CARGO_HTTP_CAINFO") or settings.get("http", {}).get(
            "cainfo", ""
        )
        if name == "crates-io":
            return [Registry(_default_registry(cargo), certificates=certificates)]

        def setting(key: str, table: dict[str, Any]) -> str:
            variable = f"CARGO_REGISTRIES_{name}_{key}".upper().replace("-", "_")
            return os.environ.get(variable) or str(
                table.get("registries", {}).get(name, {}).get(key, "")
            )

        index = settings.get("source", {}).get(name, {}).get("registry") or setting(
            "index", settings
        )
        if not index.startswith("sparse+"):
            raise HostError(f"Cargo's source {name} is no sparse registry")
        token = setting("token", _settings("credentials")) or setting("token", settings)
        return [Registry(index.removeprefix("sparse+"), token, certificates)]

    def accept(self, path: str) -> str | None:
        return "application/json" if path == "config.json" else None

    def relinked(self, page: bytes, link: Link) -> bytes:
        downloads = msgspec.json.decode(page, type=dict[str, Any]).get("dl", "")
        return json.dumps({"dl": link(str(downloads))}).encode()

    def reason(self, log: str) -> str:
        found = re.search(r"(?:no matching package|failed to select a|failed to parse the).*", log)
        return found[0] if found else ""

    def environment(self, folder: str) -> dict[str, str]:
        return {"CARGO_HOME": f"{folder}/cargo"}

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        script = f"""
            cp -R . "$TMPDIR/project"; cd "$TMPDIR/project"
            mkdir "$OUT/crates"
            export CARGO_REGISTRIES_GATEWAY_INDEX="sparse+$REGISTRY/0/"
            sed "s|<gateway>|sparse+$REGISTRY/0/|" "$OLDPWD/Cargo.lock" >Cargo.lock
            {shlex.quote(tools.runtime.companion("cargo"))} vendor --respect-source-config \
                --config 'source.crates-io.replace-with = "gateway"' \
                --config net.retry=0 --config http.timeout=100000 \
                --config 'resolver.incompatible-rust-versions = "fallback"' "$OUT/crates"
            cp Cargo.lock "$OUT"
        """
        tree = await tools.online(script, _project(wanted, "gateway"))
        packages = _packages_of(tools.read(tree.pop("Cargo.lock")))
        settings = await tools.keep({"config.toml": _VENDORED})
        return Fetched(packages, tree | within("cargo", settings))


def _dependencies(table: dict[str, Any], every: list[dict[str, Any]]) -> Iterator[_Dependency]:
    """With the features that its own features turn on, since a lock file allows for them all."""

    def read(part: object, key: str) -> dict[str, _Dependency]:
        listed = msgspec.convert(part, dict[str, Any]).get(key, {})
        found = msgspec.convert(listed, dict[str, str | _Dependency])
        return {
            name: _Dependency(each) if isinstance(each, str) else each
            for name, each in found.items()
        }

    shared = {
        name: each
        for one in every
        for name, each in read(one.get("workspace", {}), "dependencies").items()
    }
    features = msgspec.convert(table.get("features", {}), dict[str, list[str]])
    turned_on = [each.replace("?", "").partition("/") for one in features.values() for each in one]
    for part in (table, *msgspec.convert(table.get("target", {}), dict[str, Any]).values()):
        for name, own in (item for key in _TABLES for item in read(part, key).items()):
            each = shared.get(name, own) if own.workspace else own
            more = [feature for package, _, feature in turned_on if package == name and feature]
            if not (own.workspace and each.path):  # that is a member of the workspace
                yield msgspec.structs.replace(
                    each,
                    package=each.package or name,
                    features=[*each.features, *own.features, *more],
                )


def _packages_of(lock: bytes) -> list[Package]:
    locked = msgspec.convert(read_toml(decode(lock)), _LockFile).package
    return [
        Package(each.name, each.version)
        for each in locked
        if each.source.startswith(("registry+", "sparse+"))
        and _NAME.fullmatch(each.name)
        and _NAME.fullmatch(each.version)
    ]


def _project(wanted: Wanted, registry: str) -> Files:
    """Each requirement has a target of its own, since one table can't have a crate twice."""
    manifest = f'[package]\nname = "{_OURS}"\nversion = "0.0.0"\nedition = "2021"\n'
    for place, (name, version, details) in enumerate(wanted.requirements):
        manifest += f"""
            [target.'cfg(wanted_{place})'.dependencies."{name}"]
            version = "{version}"
            registry = "{registry}"
            features = {json.dumps([each for each in details if each != _NO_DEFAULTS])}
            default-features = {json.dumps(_NO_DEFAULTS not in details)}
        """
    lock = "version = 3\n" + "".join(
        f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "<gateway>"\n'
        for name, version in wanted.pins
    )
    return {"Cargo.toml": manifest.encode(), "Cargo.lock": lock.encode(), "src/lib.rs": b""}


def _settings(name: str) -> dict[str, Any]:
    home = Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
    path = next(filter(Path.is_file, (home / name, home / f"{name}.toml")), None)
    try:
        return read_toml(decode(path.read_bytes())) if path else {}
    except ValueError:
        raise HostError(f"{path} is not valid TOML") from None


def _default_registry(cargo: str) -> str:
    """Cargo names it only as it fails to reach it, here through a proxy that can't exist."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(_project(Wanted((Requirement("any", "*"),)), "crates-io"), Path(folder))
        settings = {"CARGO_HOME": folder, "CARGO_HTTP_PROXY": "none://none", "CARGO_NET_RETRY": "0"}
        settings |= {"CARGO_NET_OFFLINE": "false", "no_proxy": "", "NO_PROXY": ""}
        settings["PATH"] = os.path.dirname(cargo)
        done = run_on_host(cargo, "fetch", "--manifest-path", f"{folder}/Cargo.toml", env=settings)
    if found := re.search(r"(https://\S+/)config\.json", decode(done.stderr)):
        return found[1]
    raise HostError("this Cargo is too old to name its registry")
