"""From the paths that a user gave to bots that are ready to play."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import trio
from msgspec.structs import replace

from botbout.admission.engine_options import fitted
from botbout.admission.mixes import check_mix
from botbout.bots import BotError, Bundle, distinct_names
from botbout.commands.locating import Located
from botbout.errors import InputError
from botbout.model.environments import Admission, Environment
from botbout.model.packages import Locks, still_hold
from botbout.model.parameters import with_parameters
from botbout.model.plan import PlannedBot
from botbout.model.problems import Problem
from botbout.model.records import BotRef
from botbout.model.terms import Terms
from botbout.runners import Admitter
from botbout.runners.game_programs import admit_game
from botbout.support.files import as_stored
from botbout.support.notices import notify
from botbout.support.text import one_line


class Admitted(NamedTuple):
    """A bot that is ready to play, and where it was read from."""

    bot: BotRef
    source: Located
    warnings: Sequence[str | Problem] = ()
    environment: Environment = Environment()
    game: Admission | None = None  # of the game that it was admitted to, if that is a program

    def planned(self) -> PlannedBot:
        return PlannedBot(self.bot, as_stored(self.source.path.absolute()))


class Refused(NamedTuple):
    """A bot that can't play, and why. It has no digest if it could not be packed."""

    bot: BotRef
    source: Located
    error: BotError


async def admit(
    admitter: Admitter,
    sources: Sequence[Located],
    terms: Terms,
    keep: Callable[[Bundle], None] | None = None,
    locks: Mapping[str, Locks] = MappingProxyType({}),
) -> tuple[list[Admitted], list[Refused]]:
    """Packs and builds the bots, several at a time, and gives each a name of its own.

    `locks` has, by digest, the versions of packages that some had before.
    """
    of_game = await admit_game(admitter, terms)
    names, digests = [source.name for source in sources], [""] * len(sources)
    parameters = [source.parameters for source in sources]
    answers: dict[int, Admission | BotError] = {}
    waiting = iter(enumerate(sources))

    latest: tuple[Located, Bundle] | None = None

    def packed(place: Located) -> Bundle:
        """A bot is often given several times in a row, and a large one takes seconds."""
        nonlocal latest
        if latest is None or latest[0] != place:
            latest = place, place.pack(terms)
        return latest[1]

    async def admit_one(position: int, source: Located) -> Admission:
        bundle = packed(source._replace(parameters=()))
        names[position], digests[position] = bundle.name, bundle.digest
        if keep and source.student:  # also if it is rejected, for `export sources`
            keep(bundle)
        check_mix(bundle, terms)
        if still_hold(had := locks.get(bundle.digest, ()), admitter.packages):
            bundle = replace(bundle, packages=had)
        admission = await admitter.admit(bundle, terms)
        parameters[position] = fitted(source.parameters, admission, terms)
        for warning in (warnings := [*bundle.warnings, *admission.warnings]):
            notify(one_line(f"Warning about {bundle.name}: {warning}"))
        if keep and not source.student:
            keep(bundle)
        return replace(admission, warnings=warnings)

    async def admit_some() -> None:
        for position, source in waiting:
            await trio.lowlevel.checkpoint()
            try:
                answers[position] = await admit_one(position, source)
            except BotError as error:
                answers[position] = type(error)(*error.args)  # its traceback holds the files

    async with trio.open_nursery() as nursery:
        for _ in range(admitter.admits_at_once):
            nursery.start_soon(admit_some)
    admitted, refused = [], []
    names = [
        with_parameters(name, each.parameters) for name, each in zip(names, sources, strict=True)
    ]
    for position, name in enumerate(distinct_names(names)):
        bot = BotRef(name, digests[position], parameters[position])
        if isinstance(answer := answers[position], BotError):
            refused.append(Refused(bot, sources[position], answer))
        else:
            bot = replace(bot, entry_point=answer.entry_point)
            source = sources[position]
            admitted.append(Admitted(bot, source, answer.warnings, answer.environment, of_game))
    return admitted, refused


async def admit_all(
    admitter: Admitter,
    sources: Sequence[Located],
    terms: Terms,
    keep: Callable[[Bundle], None] | None = None,
    locks: Mapping[str, Locks] = MappingProxyType({}),
) -> list[Admitted]:
    admitted, refused = await admit(admitter, sources, terms, keep, locks)
    if refused:
        raise InputError(f"{refused[0].bot.name} can't play: {refused[0].error}")
    return admitted


def with_environments(terms: Terms, bots: Sequence[Admitted]) -> Terms:
    terms = terms.with_game(bots[0].game if bots else None)
    return terms.with_environments({each.bot.digest: each.environment for each in bots})


def named_apart(bots: Sequence[Admitted], taken: Sequence[str] = ()) -> list[Admitted]:
    names = distinct_names([*taken, *(each.bot.name for each in bots)])[len(taken) :]
    return [
        each._replace(bot=replace(each.bot, name=name))
        for each, name in zip(bots, names, strict=True)
    ]
