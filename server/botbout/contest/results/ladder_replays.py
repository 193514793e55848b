"""One edition's ladder matches in bulk, as anyone may see them. It needs no running site."""

from collections.abc import Iterator

from msgspec.structs import replace

from botbout.contest.older_games import edit_that_played
from botbout.contest.results.published import published
from botbout.errors import GameError, InputError
from botbout.games.api import AnyGame
from botbout.model import summaries
from botbout.model.records import Replay
from botbout.store import Store, StoredMatch, contests, editions, entrants, ladder_replays
from botbout.store.details import readable_detail
from botbout.support.notices import notify
from botbout.tournament.stored_game import GameChoice, check_trusted, stored_game
from botbout.tournament.stored_match import with_rounds


class LadderMatches:
    """Each is under its entrants' present names, and its `table` holds their ids."""

    def __init__(self, store: Store, contest: int, edition: int | None) -> None:
        with store.database.reading() as connection:
            found = next((each for each in contests.every(connection) if each.id == contest), None)
            if found is None:
                raise InputError(f"There is no contest {contest} in {store.database.name}.")
            number = found.edition if edition is None else edition
            played = (
                editions.find(connection, found, number) if 0 < number <= found.edition else None
            )
            if played is None:
                raise InputError(f"Contest {contest} has no edition {number}.")
            self.names = entrants.names(connection, contest)
        self._store, self._contest, self.edition = store, found, played

    def oldest_first(self, entrant: int | None = None) -> Iterator[tuple[StoredMatch, bytes]]:
        """With the bytes of its replay, which hold the logs too."""
        if entrant is not None and entrant not in self.names:
            raise InputError(f"Contest {self._contest.id} has no entrant {entrant}.")
        ladder = self._contest.id, self.edition.number
        for match, data in ladder_replays.oldest_first(self._store.database, *ladder, entrant):
            names = [self.names.get(each, entrants.REMOVED_NAME) for each in match.table]
            yield published(match, names), data

    def check_trust(self, choice: GameChoice) -> None:
        """Raises UntrustedGame unless every game that played these matches may run."""
        terms = self.edition.terms
        for digest in (terms.game_digest, *self._contest.older_games):
            check_trusted(self._store, replace(terms, game_digest=digest), choice)

    def older_game(self, match: StoredMatch, replay: Replay) -> AnyGame | None:
        """The edit of the game that played it, if an older botbout kept several."""
        if self.edition.number > 1:
            return None
        return edit_that_played(self._store, self._contest, self.edition.terms, match, replay)

    def replays(self, entrant: int | None, choice: GameChoice) -> Iterator[summaries.Replay]:
        """One that can't be played again is left out, so that it does not cost all later ones."""
        self.check_trust(choice)
        game = stored_game(self._store, self.edition.terms, choice)
        for match, data in self.oldest_first(entrant):
            try:
                if (detail := readable_detail(data)) is None:
                    raise GameError("Its replay is damaged.")
                summary = summaries.summarise(match, match.opening, lambda: None, match.number)
                played_by = self.older_game(match, detail.replay) or game
                yield with_rounds(summary, played_by, detail, self.edition.public_rules)
            except GameError as error:
                notify(f"Warning: ladder match {match.number} was left out. {error}")
