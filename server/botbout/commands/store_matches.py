"""Stores the matches of `match --out` and `compare --out`, and writes their report."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trio

from botbout.admission.settings import Settings
from botbout.bots import Bundle
from botbout.commands.admitting import Admitted, with_environments
from botbout.commands.planning import lasting_runtimes
from botbout.commands.publishing import publish
from botbout.model.plan import SCHEDULE_VERSION, Plan, PlannedBot
from botbout.model.terms import Terms
from botbout.runners.batch import Done
from botbout.store import Store, open_database
from botbout.support.notices import notify
from botbout.tournament.results import Results


class Keeper:
    """Stores them as a tournament of their own. Call `begin` once the bots are admitted."""

    def __init__(self, store: Store, held: ExitStack, settings: Settings) -> None:
        self._store, self._held, self._settings = store, held, settings
        self.tournament: int | None = None

    def keep_bot(self, bundle: Bundle) -> None:
        self._store.add_bundle(bundle.digest, bundle.data)

    def begin(
        self, kind: str, terms: Terms, bots: Sequence[Admitted], table: Sequence[PlannedBot] = ()
    ) -> None:
        """`table` is all who play, if there are more than the `bots`."""
        self.finish()
        plan = Plan(
            terms=with_environments(terms, bots),
            bots=list(table) or [each.planned() for each in bots],
            format=kind,
            runtimes=lasting_runtimes(self._settings),
            sandbox=self._settings.sandbox,
            order=terms.order_of_shares,
            schedule_version=SCHEDULE_VERSION,
        )
        self.tournament = self._store.add_tournament(plan, self._held).id

    def finish(self) -> None:
        """Nothing resumes it, so what there is counts as all."""
        if self.tournament:
            self._store.finish(self.tournament)

    async def keep_matches(self, batch: list[Done]) -> None:
        assert self.tournament
        await trio.to_thread.run_sync(self._store.add_matches, self.tournament, batch)


@contextmanager
def keeping(settings: Settings) -> Iterator[Keeper]:
    out = Path(settings.out)
    with ExitStack() as held:
        store = Store(held.enter_context(open_database(out, create=True)))
        keeper = Keeper(store, held, settings)
        try:
            yield keeper
        finally:
            keeper.finish()
        page, _ = publish(Results.read(store, keeper.tournament), out, logs=settings.logs)
        notify(f"Stored as tournament {keeper.tournament}. Wrote {page}.")
