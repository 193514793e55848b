"""Writes a choice of entry or format into a bot's bot.toml, so that the choice goes with it."""

import json

from msgspec.structs import replace

from botbout.bots.errors import BotError
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import Bundle, find_manifest, is_manifest, pack_files
from botbout.bots.packing.files import Files, Room
from botbout.model.uci import UCI
from botbout.support.text import decode


def names_its_entry(files: Files) -> bool:
    manifest = find_manifest(files)
    return bool(manifest and (manifest.main or manifest.run or manifest.mix is not None))


def file_called(main: str, files: Files) -> str | None:
    """The one nearest the top, in any letter case. None if two are as near."""
    ending = "/" + main.replace("\\", "/").removeprefix("./").lower()
    found = [path for path in files if f"/{path.lower()}".endswith(ending)]
    depth = min((path.count("/") for path in found), default=0)
    nearest = [path for path in found if path.count("/") == depth]
    return nearest[0] if len(nearest) == 1 else None


def with_entry(name: str, files: Files, entry: str, room: Room) -> Bundle:
    return pack_files(name, _with_key(files, "main", entry), room)


def as_uci(bundle: Bundle, room: Room) -> Bundle:
    packed = pack_files(bundle.name, read_archive(bundle.data), room, with_uci_format)
    return replace(packed, warnings=bundle.warnings)


def with_uci_format(files: Files) -> Files:
    """As `uci:PATH` asks."""
    declared = (manifest := find_manifest(files)) and manifest.format
    if declared and declared != UCI:
        raise BotError(f"Its bot.toml has format = {declared!r}. Remove that, or leave out uci:.")
    return files if declared else _with_key(files, "format", UCI)


def _with_key(files: Files, key: str, value: str) -> Files:
    manifest = next(filter(is_manifest, files), "bot.toml")
    text = f"{key} = {json.dumps(value, ensure_ascii=False)}\n{decode(files.get(manifest, b''))}"
    return files | {manifest: text.encode()}
