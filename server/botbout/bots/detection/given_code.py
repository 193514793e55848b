"""Tells the code that an author was given from their own, and so finds the author's bot."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, starmap
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from botbout.bots.detection.detect import holds_a_bot, within_bounds
from botbout.bots.detection.doubts import doubt_about_entry
from botbout.bots.detection.entry import find_entry, named_by_a_build_file, some_of
from botbout.bots.detection.source_shapes import code_hash, linked, shape_of
from botbout.bots.detection.sources import MOST_MODULES, Sources
from botbout.bots.errors import BotError
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import Bundle
from botbout.bots.packing.chosen_entry import file_called, names_its_entry, with_entry
from botbout.bots.packing.files import Files, Room, quoted
from botbout.bots.starters import every_starter
from botbout.games.registry import BUILT_IN, DEFAULT_GAME, load_game, read_rules
from botbout.games.samples import sample_paths
from botbout.model.problems import Problem
from botbout.model.records import GameRef
from botbout.model.terms import Terms


class _Traits(NamedTuple):
    """What given files are known by."""

    code_hashes: frozenset[bytes] = frozenset()
    shapes: frozenset[bytes] = frozenset()
    contents: frozenset[bytes] = frozenset()
    longest: int = 0

    def and_those_of(self, given: Iterable[Files]) -> "_Traits":
        bots = list(map(Sources, given))
        code = [(path, each) for each in bots for path in each.own]
        contents = (data.replace(b"\r", b"") for each in bots for data in each.files.values())
        return _Traits(
            self.code_hashes.union(starmap(code_hash, code)),
            self.shapes.union(starmap(shape_of, code)),
            self.contents.union(contents),
            max([self.longest, *starmap(_length, code)]),
        )


class Starters:
    """The code that authors were given: what `--starter` names, and our starters and samples."""

    def __init__(self, terms: Terms, named: Sequence[Bundle]) -> None:
        self._terms, self._named = terms, named

    @property
    def shapes(self) -> frozenset[bytes]:
        return self._traits.shapes

    def unchanged_in(self, sources: Sources) -> set[str]:
        """The paths of the files that differ from a starter only in comments and layout."""
        unchanged = set()
        for path in islice(sources.own, MOST_MODULES):
            with suppress(BotError):  # it can't be read, which matters only if the bot needs it
                # A long one is slow to hash.
                is_short = _length(path, sources) <= 2 * self._traits.longest
                if is_short and code_hash(path, sources) in self._traits.code_hashes:
                    unchanged.add(path)
        return unchanged

    def is_all_of(self, paths: Sequence[str], sources: Sources) -> bool:
        """Whether these sources are unchanged, and so is each header or data file they name."""
        if not self.unchanged_in(sources).issuperset(paths):
            return False
        words = {word for path in paths for word in re.findall(r"[\w.-]+", sources.code(path))}
        return all(
            data.replace(b"\r", b"") in self._traits.contents
            for path, data in sources.files.items()
            if path not in sources.own and posixpath.basename(path) in words
        )

    def with_own_entry(self, bundle: Bundle) -> Bundle:
        """The bundle, set to start from the file that `--main` names, or from the author's own."""
        sources, main = Sources(read_archive(bundle.data)), self._terms.main
        if len(sources.files) == 1 or names_its_entry(sources.files):
            return bundle
        # A lone source plays whoever wrote it, and writing out our starters takes time.
        given = self.unchanged_in(within_bounds(sources)) if len(sources.own) > 1 else set()
        warnings = bundle.warnings
        others = [path for path in sources.own if path not in given] if given else []
        theirs = [path for path in others if not _is_blank(path, sources)]
        entry = file_called(main, sources.files) if main else None
        if entry in given and not _uses(entry, theirs, sources) and _is_bot(theirs, sources):
            warnings += (
                f"{quoted(entry)} was named as everyone's bot, but it is unchanged. "
                f"The bot may be {some_of(theirs)}.",
            )
        if not entry and theirs and not named_by_a_build_file(list(sources.own), sources):
            entry, doubt = self._own_entry(sources, theirs, given)
            warnings += (doubt,) if doubt else ()
        if not entry:
            return bundle
        chosen = with_entry(bundle.name, sources.files, entry, Room(self._terms.bot_mb))
        return replace(chosen, warnings=warnings)

    def _own_entry(
        self, sources: Sources, theirs: list[str], given: set[str]
    ) -> tuple[str | None, Problem | None]:
        """With any doubt of it. None if that is all found anyway, so that the files stay."""
        # A teacher may hand out the part that talks to the referee, and ask for the strategy.
        harnesses = [] if _is_bot(theirs, sources) else _harnesses(given, theirs, sources)
        left_out = sources.own.keys() - (harnesses or theirs)
        rest = {path: data for path, data in sources.files.items() if path not in left_out}
        game, own = self._terms.game_name, Sources(rest)
        entry = find_entry(own, game)
        doubt = doubt_about_entry(entry, own, game)
        with suppress(BotError):
            if (entry, doubt) == (
                find_entry(sources, game),
                doubt_about_entry(entry, sources, game),
            ):
                return None, None
        return entry, doubt

    @cached_property
    def _traits(self) -> _Traits:
        ours = _our_starters(self._terms.game_ref, msgspec.json.encode(self._terms.rules))
        return ours.and_those_of(read_archive(each.data) for each in self._named)


@lru_cache(maxsize=16)
def _our_starters(named: GameRef, rules_json: bytes) -> _Traits:
    """With the starters that an author gets who leaves out `--game`."""
    game, default = load_game(named), BUILT_IN[DEFAULT_GAME]
    written = {
        *every_starter(game, read_rules(game, msgspec.json.decode(rules_json))),
        *every_starter(default, read_rules(default, {})),
    }
    samples = {path.name: path.read_bytes() for path in sample_paths(game)}
    return _Traits().and_those_of([samples, *({name: text.encode()} for name, text in written)])


def _is_blank(path: str, sources: Sources) -> bool:
    with suppress(BotError):
        return sources.own[path].is_source and not _length(path, sources)
    return False


def _length(path: str, sources: Sources) -> int:
    """Of its code, without comments and layout."""
    return len("".join(sources.code(path).split())) if sources.own[path].is_source else 0


def _harnesses(given: set[str], theirs: list[str], sources: Sources) -> list[str]:
    """The given bots that name one of the student's files, or else that are built with one."""
    bots = [path for path in given if _is_bot([path, *sources.used_by(path)], sources)]
    naming = [path for path in bots if _uses(path, theirs, sources)]
    return naming or [path for path in bots if not set(theirs).isdisjoint(linked(path, sources))]


def _is_bot(paths: Collection[str], sources: Sources) -> bool:
    return holds_a_bot({path: sources.files[path] for path in paths})


def _uses(path: str, others: Collection[str], sources: Sources) -> bool:
    return not set(others).isdisjoint(sources.used_by(path))
