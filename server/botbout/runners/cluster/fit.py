"""Which workers can run which tasks."""

import platform
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from botbout.bots.building.environment import mentioned_runtimes
from botbout.bots.detection.detect import detect
from botbout.bots.detection.sources import cleaned
from botbout.bots.errors import rejecting
from botbout.bots.packing.archives import read_archive
from botbout.model.environments import EntryPoint, Installation
from botbout.model.records import LEVELS, Level
from botbout.runners.cluster.messages import Needs, Offer

DEFAULT_SANDBOX: Level = "landlock"  # the weakest that a run on one machine accepts unasked


@rejecting()
def needs_of_bot(data: bytes, base: Needs, recorded: EntryPoint | None = None) -> Needs:
    """Judged from its files alone. Raises BotError if it is no bot for this game."""
    files = cleaned(read_archive(data))
    bot = detect(files, base.game.name, recorded, is_text=base.game.is_text)
    may_call = mentioned_runtimes(bot, files)
    is_binary = bot.language == "binary" and not bot.build
    return replace(
        base,
        runtimes=frozenset(bot.runtimes),
        may_call=frozenset(may_call - bot.runtimes),
        chosen_runtimes=base.chosen_runtimes & (bot.runtimes | may_call),
        machine=platform.machine() if is_binary else None,  # `detect` has checked that
    )


def needs_of_match(bots: Sequence[Needs]) -> Needs:
    nothing = frozenset[str]()
    return replace(
        bots[0],
        runtimes=nothing.union(*(bot.runtimes for bot in bots)),
        may_call=nothing.union(*(bot.may_call for bot in bots)),
        chosen_runtimes=nothing.union(*(bot.chosen_runtimes for bot in bots)),
        machine=next((bot.machine for bot in bots if bot.machine), None),
    )


def firmed_up(needs: Needs, offers: Collection[Offer], runtimes_seen: Collection[str]) -> Needs:
    """Turns wishes into needs where the cluster can meet them, and drops the others."""
    firm = replace(needs, runtimes=needs.runtimes | needs.may_call.intersection(runtimes_seen))
    if any(not shortfalls(offer, firm) for offer in offers):
        return firm
    return replace(firm, failed_on=frozenset())


def with_installations(
    needs: Needs,
    offers: Collection[Offer],
    fixed: Mapping[str, Installation],
    liked: Collection[Installation],
) -> Needs:
    """Asks for the `fixed` installation of each runtime, so that no match meets another.

    Until a runtime has one, it asks for that of the worker which can seat the most bots together.
    """

    def asking(installations: Collection[Installation]) -> Needs:
        wanted = frozenset(each for each in installations if each.runtime in needs.runtimes)
        return replace(needs, installations=wanted)

    def merit(offer: Offer) -> tuple[object, ...]:
        known = offer.installations.intersection((*fixed.values(), *liked))
        cores = sum(each.jobs for each in fit if each.installations == offer.installations)
        return len(known), len(offer.installations), cores, offer.name

    firm = asking(fixed.values())
    if needs.runtimes <= fixed.keys():
        return firm
    fit = [offer for offer in offers if not shortfalls(offer, firm)]
    return asking(max(fit, key=merit).installations) if fit else firm


def shortfalls(offer: Offer, needs: Needs) -> list[str]:
    """What the worker lacks, in words. It is fit if there is nothing."""
    lacking = [f"the runtime {name}" for name in sorted(needs.runtimes - offer.runtimes)]
    unchosen = needs.chosen_runtimes - offer.chosen_runtimes
    lacking += [f"its own --runtime {name}=PATH" for name in sorted(unchosen)]
    if LEVELS.index(offer.sandbox) > LEVELS.index(needs.sandbox):
        lacking.append(f"the sandbox level {needs.sandbox} or a stronger one")
    own = {each.runtime: each for each in offer.installations}
    lacking += sorted(
        wanted.beside(own[wanted.runtime])
        for wanted in needs.installations
        if own.get(wanted.runtime, wanted) != wanted
    )
    game = needs.game
    may_fetch = offer.trusts_games or (game.is_program and offer.sandbox != "none")
    if not (any(map(game.is_met_by, offer.games)) or (game.is_stored and may_fetch)):
        lacking.append(
            f"--trust-game, or --game with the same files of {game.name}"
            if game.is_stored
            else f"the game {game.name} in version {game.version}, installed as it is here"
        )
    if needs.machine not in (None, offer.machine):
        lacking.append(f"a processor of the kind {needs.machine}")
    if needs.versions != offer.versions:
        lacking.append("the same version of botbout")
    if offer.id in needs.failed_on:
        lacking.append("no earlier failure at this task")
    return lacking
