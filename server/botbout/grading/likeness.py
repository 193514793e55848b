"""Which students' bots are alike, and which are only what the class was given."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import msgspec

from botbout.bots import BotError
from botbout.bots.detection.given_code import Starters
from botbout.bots.detection.source_shapes import paths_in_play, shape_of
from botbout.bots.detection.sources import Sources
from botbout.bots.errors import rejecting
from botbout.bots.packing.archives import read_archive
from botbout.games.registry import load_game
from botbout.games.replays import Replayer
from botbout.model.grades import Alike, Likeness
from botbout.model.plan import Plan
from botbout.model.records import Replay
from botbout.model.terms import Terms
from botbout.support.notices import notify
from botbout.support.text import decode, shorten

# One move for ever, or a short cycle, has fewer runs. Many would write those by themselves.
_RUN, _FEWEST_RUNS = 6, 25
_FEWEST_TO_WARN = 3
_LONGEST_SHOWN = 20_000
_MOST_SIMILAR = 10  # or the lists would grow with the square of a group


class OwnCode(NamedTuple):
    """What the students wrote themselves, by id."""

    shapes: dict[str, frozenset[bytes]]  # of the sources that play, and are like no starter
    unchanged: set[str]  # those who play nothing but what the class was given


def read_own_code(plan: Plan, read: Callable[[str], bytes], starters: Starters) -> OwnCode:
    """`read` gives a stored bot by its digest."""
    code = OwnCode({}, set())
    for student in (each for each in plan.students if each.digest):
        with suppress(BotError), rejecting():
            sources = Sources(read_archive(read(student.digest)))
            if paths := paths_in_play(sources, plan.terms.game_name):
                shapes = frozenset(shape_of(path, sources) for path in paths)
                code.shapes[student.id] = shapes - starters.shapes
                if starters.is_all_of(paths, sources):
                    code.unchanged.add(student.id)
    return code


def warn_if_most_are_alike(code: OwnCode) -> None:
    """It may be the teacher's bot that plays for them all, but only the teacher can say."""
    groups = _groups({student: own for student, own in code.shapes.items() if own})
    most = max(map(len, groups), default=0)
    if most >= _FEWEST_TO_WARN and 2 * most > len(code.shapes):
        notify(
            f"Warning: the bots of {most:,} of {len(code.shapes):,} students have the same source. "
            "If you handed it out, name it with --starter FILE."
        )


def alike_bots(
    shapes: Mapping[str, frozenset[bytes]],
    moves: Mapping[str, bytes],
    is_varied: Callable[[str], bool],
) -> list[Alike]:
    """To play as a starter does is no likeness."""
    own_shapes = {student: own for student, own in shapes.items() if own}
    starters = shapes.keys() - own_shapes.keys()
    return [
        *(Alike("source", group) for group in _groups(own_shapes)),
        *(
            Alike("moves", group)
            for group in _groups(moves)
            if starters.isdisjoint(group) and is_varied(group[0])
        ),
    ]


def likenesses(groups: Iterable[Alike]) -> dict[str, list[Likeness]]:
    """The first few whom each student is like, by id."""
    found: dict[str, list[Likeness]] = defaultdict(list)
    for group in groups:
        for one in group.works:
            others = (Likeness(other, group.same) for other in group.works if other != one)
            found[one] += islice(others, _MOST_SIMILAR)
    return found


def source_to_show(data: bytes, game: str) -> str:
    """The files of a stored bot that were compared, each under its name."""
    sources = Sources(read_archive(data))
    files = (f"── {e} ──\n{decode(sources.files[e])}" for e in paths_in_play(sources, game))
    return shorten("\n".join(files), _LONGEST_SHOWN)


def is_varied_play(terms: Terms, matches: Iterable[tuple[Replay, int]]) -> bool:
    """Whether the bot in each match's given seat does more than repeat a short cycle."""
    game, runs, moves = load_game(terms.game_ref), set(), []
    for replay, seat in matches:
        for step in Replayer(game, replay).steps():
            if seat in step.moves and step.round > replay.opening_rounds:
                moves.append(msgspec.json.encode(step.moves[seat]))
                runs.add(tuple(moves[-_RUN:]))
        if sum(len(run) == _RUN for run in runs) >= _FEWEST_RUNS:
            return True
    return False


def _groups(keys: Mapping[str, Hashable]) -> Iterator[list[str]]:
    by_key = defaultdict(list)
    for student, key in keys.items():
        by_key[key].append(student)
    return (group for group in by_key.values() if len(group) > 1)
