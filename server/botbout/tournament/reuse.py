"""Fills an update's schedule with the matches of the earlier tournament that still hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from botbout.model.plan import Update
from botbout.model.records import Numbered, Pairing, Played
from botbout.store import Store, StoredMatch, StoredTournament
from botbout.store.details import DAMAGE, decode_detail
from botbout.store.match_rows import Origin, Reference
from botbout.tournament.progress import Progress
from botbout.tournament.results import rotations_of

_PAGE = 200


class _Match(NamedTuple):
    origin: Origin
    seed: str
    opening: list[Any]
    played: Played  # with the bots as the update numbers them


_Sitting = list[_Match]  # one table's matches on one deal, which count only together
_Fits = Callable[[_Sitting, Pairing], bool]


class Reuse:
    """The earlier matches that this tournament has not taken yet."""

    def __init__(self, progress: Progress, update: Update) -> None:
        self._progress, store = progress, progress.store
        self._plan = plan = progress.tournament.plan
        self._rotations, self._terms = rotations_of(plan), plan.terms_in_play
        self._spare: dict[tuple[int, ...], list[_Sitting]] = defaultdict(list)
        rows = store.rows(progress.tournament.id)
        taken = {row.reused_from for row in rows if isinstance(row, StoredMatch)}
        for sitting in self._sittings(store, store.tournament(update.tournament), update.bots):
            if sitting[0].origin not in taken:
                taken.add(sitting[0].origin)
                self._spare[tuple(sorted(sitting[0].played.seats))].append(sitting)

    def take_over(self, unplayed: Iterable[Numbered]) -> list[Numbered]:
        """Stores and records those of a stage's matches that it can. Gives the others."""
        progress, names = self._progress, [each.bot.name for each in self._plan.bots]
        slots = [list(slot) for _, slot in groupby(unplayed, key=lambda each: each[1].sitting)]
        unusable, found = set(progress.unusable), {}
        for fits in self._fits():
            for slot in slots:
                is_whole = len(slot) == self._rotations and unusable.isdisjoint(dict(slot))
                if (
                    is_whole
                    and slot[0][0] not in found
                    and (sitting := self._take(slot[0][1], fits))
                ):
                    for (number, pairing), match in zip(slot, sitting, strict=True):
                        found[number] = pairing.deal, match
        if found:
            references = (
                Reference(match.origin, number, table, deal, tuple(names[bot] for bot in table))
                for number, (deal, match) in found.items()
                for table in [match.played.seats]
            )
            progress.store.add_references(progress.tournament.id, references)
        for number, (_, match) in found.items():
            progress.record(match.played._replace(number=number))
        progress.reused += len(found)
        return [each for slot in slots for each in slot if each[0] not in found]

    def _fits(self) -> list[_Fits]:
        """The best first. Students' scores compare only if all met the very same luck."""
        if self._plan.baselines:
            return [lambda *both: self._has_its_seed(*both) and _has_its_seats(*both)]
        return [self._has_its_seed, _has_its_seats, lambda sitting, pairing: True]

    def _take(self, pairing: Pairing, fits: _Fits) -> _Sitting | None:
        spare = self._spare.get(tuple(sorted(pairing.seats)), [])
        line = self._terms.opening_of(pairing.repeat)
        for place, each in enumerate(spare):
            if (isinstance(line, int) or each[0].opening == line) and fits(each, pairing):
                return spare.pop(place)
        return None

    def _has_its_seed(self, sitting: _Sitting, pairing: Pairing) -> bool:
        """Or the same match could be played a second time, and count twice."""
        return sitting[0].seed == self._plan.terms.seed_of(pairing.deal)

    def _sittings(
        self, store: Store, earlier: StoredTournament, now: Sequence[int | None]
    ) -> Iterator[_Sitting]:
        sound = self._sound_matches(store, earlier, now)
        for _, group in groupby(sound, key=lambda match: match.sitting):
            sitting = [
                _Match(each.origin(earlier.id), each.seed, each.opening, Played.of(0, table, each))
                for each in group
                for table in [tuple(now[bot] or 0 for bot in each.table)]
            ]
            if len(sitting) == self._rotations:
                yield sitting
        # It may have been stopped before it took over all that it could.
        if (update := earlier.plan.update) and not earlier.finished:
            through = [None if bot is None else now[bot] for bot in update.bots]
            yield from self._sittings(store, store.tournament(update.tournament), through)

    def _sound_matches(
        self, store: Store, earlier: StoredTournament, now: Sequence[int | None]
    ) -> Iterator[StoredMatch]:
        kept = {bot for bot, place in enumerate(now) if place is not None}
        rows = (row for row in store.rows(earlier.id) if isinstance(row, StoredMatch))
        usable = (row for row in rows if kept.issuperset(row.table))
        while page := list(islice(usable, _PAGE)):
            for match, stored in zip(page, store.details(earlier.id, page), strict=True):
                try:
                    decode_detail(stored)
                except DAMAGE:
                    self._progress.unsound += 1
                else:
                    yield match


def _has_its_seats(sitting: _Sitting, pairing: Pairing) -> bool:
    return sitting[0].played.seats == pairing.seats
