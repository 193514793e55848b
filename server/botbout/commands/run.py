"""`botbout run`, without its terminal: a new tournament, an update, a watched save or a resume."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from botbout.admission.readmitting import readmitted
from botbout.admission.settings import Settings, read_settings
from botbout.bots import Bundle
from botbout.commands.admitting import admit
from botbout.commands.earlier_settings import advice_to_update, challenger_first
from botbout.commands.locating import Located
from botbout.commands.machines import Hosts, check_hosts, open_hosts, play_on
from botbout.commands.planning import draft_plan, lasting_runtimes, with_bots
from botbout.commands.resuming import check_resumable, hold_unfinished, is_superseded, reopened
from botbout.commands.reusing import as_update, earlier_locks, latest_tournament
from botbout.commands.stored_choices import (
    check_choices_to_resume,
    remember_choices,
    remember_given_runtimes,
)
from botbout.commands.watching import is_played_already, without_broken
from botbout.errors import InputError
from botbout.games.openings import takes_openings
from botbout.games.programs.hosting import choose_hosting
from botbout.games.registry import load_game
from botbout.model.plan import Plan
from botbout.model.terms import Terms
from botbout.ranking import Tally
from botbout.store import Store, StoredTournament, open_database
from botbout.support.files import as_utf8
from botbout.support.notices import notify
from botbout.support.systems import require_system_for
from botbout.tournament.playing import OnProgress
from botbout.tournament.progress import Progress, read_progress
from botbout.tournament.results import Results
from botbout.tournament.stored_game import GameChoice


@asynccontextmanager
async def run_tournament(
    given: Mapping[str, Any], on_progress: OnProgress
) -> AsyncIterator[Results]:
    """Plays with these settings. The results can be read while the block lasts."""
    settings = read_settings(given)
    check_hosts(settings)
    draft = None if settings.resume else draft_plan(settings)  # refused before --out is made
    with ExitStack() as held:
        database = open_database(Path(settings.out), settings.database, create=bool(draft))
        store = Store(held.enter_context(database))
        async with AsyncExitStack() as machines:
            run = _Run(settings, store, held, machines, on_progress)
            if draft is None:
                progress = await run.resume(given)
            else:
                job = run.watch if settings.watch else run.update if settings.update else run.new
                progress = await job(*draft)
        if progress.tally.scores_oppose_ranks:
            notify(
                "Warning: this game always ranked the worse score first, so the tie-break on score "
                "difference is upside down. Correct lower_wins in the game."
            )
        yield Results(progress)


class _Run:
    """The four jobs. `held` keeps the tournament locked, and `machines` the sandbox or cluster."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        held: ExitStack,
        machines: AsyncExitStack,
        on_progress: OnProgress,
    ) -> None:
        self._settings, self._store, self._on_progress = settings, store, on_progress
        self._held, self._machines = held, machines

    async def new(self, draft: Plan, sources: list[Located]) -> Progress:
        hosts = await self._hosts(draft, [each.place for each in sources])
        admitted, refused = await admit(hosts.admitter, sources, draft.terms, self._keep_bot)
        return await self._begin(with_bots(draft, sources, admitted, refused), hosts)

    async def update(self, draft: Plan, sources: list[Located]) -> Progress:
        if (earlier := latest_tournament(self._store)) is None:
            notify("There is no earlier tournament to reuse, so all of this is played.")
            return await self.new(draft, sources)
        sources = challenger_first(sources, draft, earlier.plan)
        hosts = await self._hosts(draft, [each.place for each in sources], earlier)
        admitted, refused = await admit(
            hosts.admitter, sources, draft.terms, self._keep_bot, earlier_locks(self._store)
        )
        return await self._begin(with_bots(draft, sources, admitted, refused), hosts, earlier)

    async def watch(self, draft: Plan, sources: list[Located]) -> Progress:
        """An update that keeps out half-written bots, and does nothing if nothing has changed."""
        earlier = latest_tournament(self._store)
        sources = challenger_first(sources, draft, earlier.plan) if earlier else sources
        hosts = await self._hosts(draft, [each.place for each in sources], earlier)
        known = earlier.plan if earlier else None
        admitted, refused = await admit(
            hosts.admitter, sources, draft.terms, self._keep_bot, earlier_locks(self._store)
        )
        admitted, broken = await without_broken(admitted, known, draft.terms, hosts.runner)
        plan = with_bots(draft, sources, admitted, refused + broken)
        if earlier and is_played_already(plan, earlier):
            return read_progress(self._store, earlier)
        return await self._begin(plan, hosts, earlier)

    async def resume(self, given: Mapping[str, Any]) -> Progress:
        settings, store = self._settings, self._store
        choice = GameChoice(trusted=settings.trust_game)
        if (tournament := hold_unfinished(store, choice, self._held)) is None:
            return self._nothing_to_resume(given)
        plan = tournament.plan
        check_choices_to_resume(plan, given)
        if not settings.cluster:
            require_system_for(settings.sandbox or plan.sandbox)
        level = settings.sandbox or plan.sandbox
        choose_hosting(
            plan.terms.game_ref, level, plan.runtimes | settings.runtimes, settings.package_limits
        )
        check_resumable(store, plan, given, choice._replace(is_unconfined=level == "none"))
        paths = [Path(as_utf8(bot.path)) for bot in plan.bots if bot.path]
        paths += {path.parent for path in paths if plan.students and not path.exists()}
        hosts = await self._hosts(plan, paths, tournament)
        is_settled = tournament.finished or is_superseded(store, tournament.id)
        if settings.runtimes and not is_settled:  # later resumes and updates take these too
            plan = replace(plan, runtimes=plan.runtimes | lasting_runtimes(settings))
            remember_given_runtimes(lasting_runtimes(settings))
            store.reopen(tournament.id, [], plan)
            tournament = tournament._replace(plan=plan)
        tournament = await readmitted(store, tournament, hosts.admitter, is_settled=is_settled)
        reusing = not tournament.finished  # a lost match may be one that was reused
        tournament = reopened(store, tournament, choice)
        return await play_on(store, tournament, hosts, settings, self._on_progress, reusing=reusing)

    def _nothing_to_resume(self, given: Mapping[str, Any]) -> Progress:
        if self._store.tournament().plan.baselines:
            raise InputError("This is a grading. To go on, run botbout grade again as before.")
        tournament = latest_tournament(self._store) or self._store.tournament()
        progress = read_progress(self._store, tournament)
        advice = advice_to_update(tournament.plan, given)
        notify(f"Nothing to resume: tournament {tournament.id} is finished. {advice}")
        return progress

    async def _hosts(
        self, plan: Plan, private: list[Path], earlier: StoredTournament | None = None
    ) -> Hosts:
        return await open_hosts(self._settings, plan, private, self._store, self._machines, earlier)

    async def _begin(
        self, plan: Plan, hosts: Hosts, earlier: StoredTournament | None = None
    ) -> Progress:
        if earlier:
            plan = as_update(plan, earlier, self._store, has_seed=self._settings.seed is not None)
        remember_choices(plan)
        tournament = self._store.add_tournament(plan, self._held)
        return await play_on(self._store, tournament, hosts, self._settings, self._on_progress)

    def _keep_bot(self, bundle: Bundle) -> None:
        self._store.add_bundle(bundle.digest, bundle.data)


def advise_openings(terms: Terms, tally: Tally) -> None:
    is_stuck = tally.repetition.is_noticeable and not terms.openings
    if is_stuck and takes_openings(load_game(terms.game_ref)):
        notify(f"To make the bots play different games, add --openings {terms.usual_opening}.")
