"""Reads zip and tar archives that anyone may have made, and writes our own zip."""

import gzip
import io
import posixpath
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, cast

from botbout.bots.errors import BotError
from botbout.bots.packing.files import (
    LARGEST_ROOM,
    MAX_LISTED,
    MIB,
    Entry,
    Files,
    Room,
    gather,
    quoted,
    safe_path,
    special_file,
    too_many_files,
)
from botbout.bots.packing.zip_names import zip_names

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_UNIX = 3
_LARGE_FILE_BYTES = 8 * MIB  # such as a neural net, which the usual effort takes seconds over
_ZIP_INDEX_ENTRY = b"PK\x01\x02"
_ZIP_ENCRYPTED = 0x1
_TAR_MARKS = (b"ustar\0", b"ustar  \0")  # POSIX's and GNU's
_GZIP_START = b"\x1f\x8b"
_MAX_TAR_HEADER_BYTES = 16 * 1024
_MAX_LINK_BYTES = 1024
_TAR_HEADERS_BYTES = 40 * MIB  # in all
# What the standard library raises on damaged archives, documented or not.
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    LookupError,
    OverflowError,
    RuntimeError,
)


def is_archive(data: bytes) -> bool:
    return data.startswith((*_ZIP_STARTS, _GZIP_START)) or data.startswith(_TAR_MARKS, 257)


@contextmanager
def archive_entries(data: bytes, room: Room) -> Iterator[Iterator[Entry]]:
    """Those of a zip, a tar or a gzipped tar, whatever it was named. Read them in this context."""
    with rejecting_damage():
        yield _zip_entries(data) if data.startswith(_ZIP_STARTS) else _tar_entries(data, room)


@contextmanager
def rejecting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise _damaged() from None


def read_archive(data: bytes, room: Room = LARGEST_ROOM) -> Files:
    with archive_entries(data, room) as entries:
        return gather(entries, room)


def largest_tar(room: Room) -> int:
    return room.unpacked + _TAR_HEADERS_BYTES


def write_zip(files: Files, room: Room) -> bytes:
    """A zip that depends on nothing but the files' names and contents, and on whether they fit."""
    if any(len(data) > _LARGE_FILE_BYTES for data in files.values()):
        with suppress(BotError):
            return _zipped(files, room, hastily=True)
    return _zipped(files, room, hastily=False)


def _zipped(files: Files, room: Room, *, hastily: bool) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in sorted(files.items()):
            info = zipfile.ZipInfo(path)
            info.create_system = _UNIX  # or Windows would pack the same files otherwise
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = (stat.S_IFREG | 0o644) << 16
            if hastily:
                archive.writestr(info, data, compresslevel=1)
                room.check_packed(packed.tell())
                continue
            with archive.open(info, "w") as file:
                for start in range(0, len(data), MIB):
                    file.write(data[start : start + MIB])
                    room.check_packed(packed.tell())
    return packed.getvalue()


def _damaged() -> BotError:
    return BotError("The archive is damaged, or is not a .zip or .tar.gz. Make it again.")


def _zip_entries(data: bytes) -> Iterator[Entry]:
    # zipfile loads the whole index at once. The indexes of jars inside count too.
    if data.count(_ZIP_INDEX_ENTRY) > MAX_LISTED:
        raise too_many_files()
    archive = zipfile.ZipFile(io.BytesIO(data))
    yield from zipped_entries(archive, zip(archive.infolist(), zip_names(archive), strict=True))


def zipped_entries(
    archive: zipfile.ZipFile, members: Iterable[tuple[zipfile.ZipInfo, str]]
) -> Iterator[Entry]:
    """Each member comes with the path that it is to have."""
    for info, name in members:
        kind = stat.S_IFMT(info.external_attr >> 16)
        if name.endswith(("/", "\\")) or kind == stat.S_IFDIR:
            safe_path(name)
        elif info.flag_bits & _ZIP_ENCRYPTED:
            raise BotError("The zip has a password. Make it again without one.")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what the other methods expand to.
            raise BotError(
                f"{quoted(name)} is compressed in an unusual way. Make the zip again with Deflate."
            )
        elif kind == stat.S_IFLNK:
            target = _read_zipped(archive, info, _MAX_LINK_BYTES)
            yield Entry(name, link=target.decode(errors="surrogateescape"))
        elif kind in (0, stat.S_IFREG):
            yield Entry(name, info.file_size, partial(_read_zipped, archive, info, info.file_size))
        else:
            raise special_file(name)


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, size: int) -> bytes:
    # With no size, a header that lies could fill the memory. One large read would hold it twice.
    data = io.BytesIO()
    with rejecting_damage(), archive.open(info) as file:
        while part := file.read(min(MIB, size - data.tell())):
            data.write(part)
    return data.getvalue()


class _TarStream:
    """Bounds what tarfile, which believes any size that a header gives, can be made to read."""

    def __init__(self, data: bytes, room: Room) -> None:
        self._room = room
        raw = io.BytesIO(data)
        self._stream = gzip.GzipFile(fileobj=raw) if data.startswith(_GZIP_START) else raw
        self.tell = self._stream.tell
        self.allowance = _MAX_TAR_HEADER_BYTES

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> int:
        self._room.check_unpacked(position - _TAR_HEADERS_BYTES)
        return self._stream.seek(position)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.allowance:
            raise _damaged()
        self.allowance -= size
        return self._stream.read(size)


def _tar_entries(data: bytes, room: Room) -> Iterator[Entry]:
    stream = _TarStream(data, room)
    archive = tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8")

    def read(member: tarfile.TarInfo) -> bytes:
        stream.allowance = member.size
        return cast(IO[bytes], archive.extractfile(member)).read()

    last_offset = -1
    for count, member in enumerate(archive, 1):
        stream.allowance = _MAX_TAR_HEADER_BYTES
        if count > MAX_LISTED:
            raise too_many_files()
        if member.size < 0 or member.offset <= last_offset or len(archive.pax_headers) > 20:
            raise _damaged()
        last_offset = member.offset
        member.pax_headers = {}  # the archive keeps every member, and we need none of these
        path = safe_path(member.name)
        if member.issym():
            yield Entry(path, link=member.linkname)
        elif member.islnk():
            to_top = "../" * path.count("/")
            yield Entry(path, link=posixpath.join(to_top, member.linkname))
        elif member.isreg():
            room.check_unpacked(member.size)  # now, since to pass over it is to unpack it
            yield Entry(path, member.size, partial(read, member))
        elif not member.isdir():
            raise special_file(path)
