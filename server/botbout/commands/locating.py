"""What a user's argument stands for: a bot, a league's folder, a class, or one of its students."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from botbout.bots import BotError, Bundle, Room, bot_name, find_bots, pack
from botbout.bots.detection.given_code import Starters
from botbout.bots.errors import rejecting
from botbout.bots.packing.chosen_entry import as_uci, with_uci_format
from botbout.errors import InputError
from botbout.games.registry import load_game
from botbout.games.samples import SAMPLE_PREFIX, sample_path
from botbout.grading.downloads import Download, Submission, open_download
from botbout.model.parameters import HUMAN, Parameters, Source, read_parameters
from botbout.model.terms import Terms
from botbout.model.uci import UCI_PREFIX
from botbout.support.files import DATABASE_FILE, as_utf8, name_as_text
from botbout.support.notices import notify
from botbout.support.text import one_line, suggest

_SPACED_NAME = re.compile(r"(?<![^,])[\w ]++(?==)")  # of an option, such as Skill Level


class Located(NamedTuple):
    """A bot that has been found, and not yet read. A student's path is DOWNLOAD/ID."""

    path: Path
    parameters: Parameters = ()
    student: Submission | None = None
    is_in_league: bool = False
    is_uci: bool = False  # it was named with `uci:`

    @property
    def source(self) -> Source:
        return Source(self.path, self.parameters, self.is_uci)

    @property
    def place(self) -> Path:
        """The file or folder that holds it."""
        return self.student.download.path if self.student else self.path

    @property
    def name(self) -> str:
        """The bot's name, until its bot.toml is read."""
        if self.student:
            return self.student.label
        return bot_name(self.path) if os.path.exists(self.path) else one_line(self.path.stem)

    def pack(self, terms: Terms) -> Bundle:
        """With its entry chosen as a student's is, so that it is one bot in every command."""
        bundle = self.read(terms)
        if self.student:
            return bundle
        with rejecting():
            return _starters(terms).with_own_entry(bundle)

    def read(self, terms: Terms) -> Bundle:
        """Only a student's has its entry chosen."""
        room = Room(terms.bot_mb)
        if self.student:
            bundle = self.student.pack(is_in_league=self.is_in_league)
            return as_uci(bundle, room) if self.is_uci else bundle
        return pack(self.path, room, with_uci_format) if self.is_uci else pack(self.path, room)


def locate(bot: str, terms: Terms) -> Located:
    """Finds the bot at a path, DOWNLOAD/ID or `sample:NAME`, each perhaps with `@NAME=VALUE`.

    `uci:` before it says that it is a chess engine, or that each in that folder is.
    """
    return _locate(*split_parameters(bot), terms)._replace(is_uci=bot.startswith(UCI_PREFIX))


def _locate(name: str, parameters: Parameters, terms: Terms) -> Located:
    if name.startswith(SAMPLE_PREFIX):
        sample = sample_path(load_game(terms.game_ref), name.removeprefix(SAMPLE_PREFIX))
        return Located(sample, parameters)
    if name and os.path.lexists(name):
        return Located(Path(name), parameters)
    advice, path = "Check the path.", Path(name)
    if name == HUMAN:
        advice = f"A person can play only in botbout match, as a plain {HUMAN}."
    is_zip = path.parent.suffix.lower() == ".zip"
    if path.parent.name and (
        download := open_download(path.parent, terms, _starters(terms), is_plain=is_zip or None)
    ):
        by_id = {each.id: each for each in download.students}
        if student := by_id.get(name_as_text(path.name)):
            return Located(path, parameters, student)
        if download.system or is_zip:
            advice = f"A student goes by their id. {suggest(path.name, list(by_id)[:30])}"
    raise InputError(f"There is no file or folder {name!r}. {advice}")


def locate_all(bots: Sequence[str], terms: Terms) -> list[Located]:
    """A class stands for its students. Any other folder is one bot."""
    return [
        each
        for bot in (locate(each, terms) for each in bots)
        for each in students_in(bot, terms, is_plain=None) or [bot]
    ]


def students_in(place: Located, terms: Terms, *, is_plain: bool | None) -> list[Located]:
    """The students of the class there, if it is one. `is_plain` is as for `open_download`."""
    if place.student:
        return []
    download = open_download(place.path, terms, _starters(terms), is_plain=is_plain)
    return _announced(download, place) if download and download.students else []


def locate_league(folder: str, terms: Terms, out: Path) -> list[Located]:
    """The bots in a folder or a download. Results that were written there are none."""
    place = locate(folder, terms)
    is_folder = os.path.isdir(place.path)
    if students := students_in(place, terms, is_plain=not is_folder):
        return students
    if not is_folder:
        raise InputError(
            f"{folder!r} is one bot, and a league needs more. Give a folder of bots, or name "
            "several. To try one bot, use botbout check. To add one to a league, put it in that "
            "league's folder, and use --update."
        )
    found = [
        place._replace(path=each)
        for each in find_bots(place.path)
        if os.path.realpath(each) != os.path.realpath(out)
        and not os.path.exists(each / DATABASE_FILE)
    ]
    if not found:
        raise InputError(f"The folder {folder!r} holds no bots. Put one file in it for each bot.")
    return found


def split_parameters(bot: str) -> tuple[str, Parameters]:
    """Splits BOT@NAME=VALUE in two. A path that exists is left whole, even if it holds an @.

    The path is without `uci:`.
    """
    is_uci = bot.startswith(UCI_PREFIX)
    if is_uci:  # a shell expands no ~ after the colon
        bot = os.path.expanduser(bot.removeprefix(UCI_PREFIX))
    cuts = [place for place, letter in enumerate(bot) if letter == "@"]
    if not cuts or os.path.lexists(bot):
        return bot, ()
    existing = [cut for cut in cuts if os.path.lexists(bot[:cut])]
    if not (existing or bot.startswith(SAMPLE_PREFIX) or "=" in bot[cuts[0] :]):
        return bot, ()
    cut = existing[-1] if existing else cuts[0]
    text = bot[cut + 1 :]
    return bot[:cut], read_parameters(_SPACED_NAME.sub(_joined, text) if is_uci else text)


def _joined(name: re.Match[str]) -> str:
    return "_".join(name[0].split())


def _starters(terms: Terms) -> Starters:
    bundles, without = [], replace(terms, starters=[])
    for path in terms.starters:
        try:
            bundles.append(locate(path, without).read(without))
        except BotError as error:
            raise InputError(f"Can't read the starter {path!r}: {error}") from None
    return Starters(terms, bundles)


def _announced(download: Download, place: Located) -> list[Located]:
    notify(one_line(f"{download}, in {name_as_text(str(download.path))}."))
    return [
        place._replace(path=download.path / as_utf8(each.id), student=each)
        for each in download.students
    ]
