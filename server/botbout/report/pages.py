"""The static report: a folder of pages for each tournament, and a front page beside them."""

from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment
from markupsafe import Markup
from msgspec.structs import replace

from botbout.errors import BotboutError, InputError
from botbout.games.api import AnyGame
from botbout.games.programs.game import ProgramGame
from botbout.games.registry import title_of
from botbout.games.replays import start_trial
from botbout.model.terms import Terms
from botbout.pairing import PairedRound
from botbout.report.environment import STATIC, make_environment
from botbout.report.folder import folder_name
from botbout.report.following import announce
from botbout.report.replay_files import MATCHES_IN_A_FILE
from botbout.report.survey import MOST_REPLAYS, Survey, bot_page
from botbout.store import Store
from botbout.support.notices import notify
from botbout.support.out_folder import Folder
from botbout.tournament.export import standings_csv
from botbout.tournament.results import Results
from botbout.tournament.stored_game import GameChoice, UntrustedGame, stored_game

_MOST_TIES_IN_A_ROUND = 64


class _Listing(NamedTuple):
    """A row in the list of tournaments. It keeps no plan, which can be large."""

    id: int
    folder: str
    game: str
    format: str
    bots: int
    started: str


class Pages:
    """One tournament's pages. `followed` ones open the next tournament's.

    `archived` ones have the given title and templates, and leave no match out.
    """

    def __init__(
        self,
        results: Results,
        game: AnyGame | None,
        *,
        logs: bool,
        followed: bool,
        archived: tuple[str, Environment] | None = None,
    ) -> None:
        self._results, self._game, self._logs, self._followed = results, game, logs, followed
        usual = f"Tournament {results.tournament.id}", make_environment()
        self._event, self._environment = archived or usual
        self._numbers = {name: bot for bot, name in enumerate(results.names)}
        self.survey = Survey(results, game, logs=logs, whole=archived is not None)
        # The rows of a bot's page are many, and a filter is several times as quick as a macro.
        self._environment.filters |= {
            "linked": self._linked,
            "names": lambda bots: ", ".join([results.names[bot] for bot in bots]),
        }

    def write(self, folder: Folder, *, to_front: bool) -> None:
        """Writes them in a folder of their own, and lists that among the other tournaments."""
        name = folder_name(self._results.tournament.id)
        self.write_tournament(folder / name)
        listings = _listings(self._results.store, folder.path, self._game)
        self._write(folder, "tournaments.html", "tournaments.html", f"{name}/", listings=listings)
        if to_front or not (folder.path / "index.html").exists():
            self._write_overview(folder, f"{name}/")
        if self._followed:
            announce(folder, self._results)
        folder.remove_older()

    def write_tournament(self, folder: Folder) -> None:
        """A page comes after the files that it needs, so that a reader meets no dead link."""
        write_assets(folder)
        with folder.writing("standings.csv") as file:
            standings_csv(self._results, file)
        self.survey.run(folder)
        self._write(folder, "match.html", "match.html", in_a_file=MATCHES_IN_A_FILE)
        for bot, row in zip(self._results.order, self._results.standings, strict=True):
            history = self.survey.histories[bot]
            self._write(folder, bot_page(bot), "bot.html", row=row, history=history)
        self._write_overview(folder, "")
        folder.remove_older("replays-*.js", "bot-*.html")

    def _write_overview(self, folder: Folder, inner: str) -> None:
        results = self._results
        self._write(
            folder,
            "index.html",
            "overview.html",
            inner,
            grid=results.tally.head_to_head(self.survey.leaders),
            leaders=[results.names[bot] for bot in self.survey.leaders],
            rounds=_rounds_that_fit(results),
            rules=_visible_rules(results, self._game),
        )

    def _linked(self, match: int) -> Markup | int:
        """A match's number, for a page in the tournament's folder."""
        has_replay = self.survey.has_replay(match)
        return Markup(f'<a href="match.html#{match:d}">{match:d}</a>') if has_replay else match

    def _write(
        self, folder: Folder, name: str, template: str, inner: str = "", **more: Any
    ) -> None:
        """`inner` leads from this page to the tournament's folder."""
        results, survey = self._results, self.survey

        def match_link(number: int) -> str | None:
            return f"{inner}match.html#{number}" if survey.has_replay(number) else None

        page = self._environment.get_template(f"report/{template}").render(
            results=results,
            survey=survey,
            event=self._event,
            replays_key=results.tournament.id,
            last_replay=survey.last_replay,
            logs=self._logs,
            followed=self._followed,
            game_title=title_of(results.plan.terms.game_name, self._game),
            most_replays=MOST_REPLAYS,
            home="index.html",
            outer="" if inner else "../",
            asset=lambda name: inner + name,
            bot_link=lambda name: inner + bot_page(self._numbers[name]),
            match_link=match_link,
            cell_link=lambda *places: match_link(survey.first_matches.get(places, 0)),
            **more,
        )
        with folder.writing(name) as file:
            file.write(page)


def write_assets(folder: Folder, *more: Path) -> None:
    for asset in (*STATIC.iterdir(), *more):
        with folder.writing(asset.name) as file:
            file.write(asset.read_text(encoding="utf-8"))


def find_game(store: Store, terms: Terms, choice: GameChoice) -> AnyGame | None:
    """None if a game that is not stored is gone or has changed. A wrong --game is refused."""
    try:
        game = stored_game(store, terms, choice)
        if (game.name, game.version) != (terms.game_name, terms.game_version):
            raise InputError(
                f"The tournament was played under {terms.game_name} version {terms.game_version}, "
                f"but --game gives {game.name} version {game.version}."
            )
    except BotboutError as error:
        if choice.moved_to or isinstance(error, UntrustedGame):
            raise
        return None
    try:
        if isinstance(game, ProgramGame):
            start_trial(game, terms.rules)
    except BotboutError as error:
        notify(f"Warning: the pages will show no rounds. {error}")
        return None
    return game


def _visible_rules(results: Results, game: AnyGame | None) -> dict[str, Any]:
    rules = {key: value for key, value in results.plan.terms.rules.items() if value is not None}
    if results.tournament.finished:
        return rules
    # Only the game knows which of its rules are private.
    return {key: value for key, value in rules.items() if game and key not in game.private_rules}


def _rounds_that_fit(results: Results) -> list[PairedRound]:
    """A bracket loses its first rounds, and a Swiss round its lowest tables."""
    if results.format.is_bracket:
        return [each for each in results.rounds if len(each.ties) <= _MOST_TIES_IN_A_ROUND]
    return [replace(each, ties=each.ties[:_MOST_TIES_IN_A_ROUND]) for each in results.rounds]


def _listings(store: Store, out: Path, game: AnyGame | None) -> list[_Listing]:
    listings = []
    for number in reversed(store.tournament_ids()):
        folder = folder_name(number)
        if (out / folder / "index.html").exists():
            found = store.tournament(number)
            plan, started = found.plan, f"{found.created_at:%Y-%m-%d %H:%M}"
            # Another plug-in's code is not run only to learn its title.
            name = plan.terms.game_name
            title = title_of(name, game if game and game.name == name else None)
            bots = len(plan.bots)
            listings.append(_Listing(number, folder, title, plan.format, bots, started))
    return listings
