"""A sheet's encoding. A file that is not Unicode does not say what its letters are."""

import re
from contextlib import suppress

from botbout.errors import InputError
from botbout.support.text import shorten

# What spreadsheets save "CSV" in, by the language of the computer.
ENCODINGS = {
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1254": "Turkish",
    "windows-1257": "Baltic",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "macintosh": "Western European, on a Mac",
    "cp850": "Western European, in MS-DOS",
}
USUAL_ENCODING = "windows-1252"
# These share é, ü and a few more. Nearly all text in any other has a byte on which they differ.
_MUST_AGREE = ("windows-1250", "windows-1254")
# Their letters are mostly punctuation in the others.
_OLDER = ("cp850", "macintosh")
_OLDER_LETTER = re.compile(rb"[\x80-\x91\x93-\x95\x97-\x9f]")  # not the apostrophe or the dash
_WORD_WITH_ACCENT = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*")


def is_unicode(data: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        data.decode()
        return True
    return data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"))


def likely_encoding(data: bytes) -> str:
    """Python's name for it. Text that is written in it gets the file's byte order mark too."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if data.startswith(b"\xef\xbb\xbf"):
        return "utf-8-sig"
    return "utf-8" if is_unicode(data) else USUAL_ENCODING


def in_utf8(data: bytes, encoding: str) -> bytes:
    """The sheet in UTF-8, if it was saved in this encoding."""
    if encoding not in ENCODINGS:
        raise InputError(f"The encoding must be one of {', '.join(ENCODINGS)}.")
    return data.decode(encoding, errors="replace").encode()


def unclear_letters(data: bytes, title: str) -> str:
    """A sentence on a word that reads in two ways, or nothing if the usual encoding is safe."""
    for found in _WORD_WITH_ACCENT.finditer(data):
        usual = found[0].decode(USUAL_ENCODING, errors="replace")
        for other in _MUST_AGREE + (_OLDER if _OLDER_LETTER.search(found[0]) else ()):
            if (word := found[0].decode(other, errors="replace")) != usual:
                return (
                    f"{title} was not saved as CSV UTF-8, so its encoding is not clear: "
                    f"{shorten(usual, 40)!r} in {USUAL_ENCODING} is {shorten(word, 40)!r} in "
                    f"{other}."
                )
    return ""
