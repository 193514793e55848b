"""Which tests are quick, in what order they start, and which of them share a worker."""

import pytest

_QUICK = (
    "bots/test_detection",
    "bots/test_given_code",
    "bots/test_leftovers",
    "bots/test_notebooks",
    "bots/test_packing",
    "bots/test_zip_names",
    "chess/test_books",
    "chess/test_pgn",
    "chess/test_uci_wire",
    "classes/test_downloads",
    "classes/test_feedback",
    "classes/test_marks",
    "classes/test_measures",
    "classes/test_starters",
    "cluster/test_backlog",
    "cluster/test_fit",
    "games/",
    "pairing/",
    "program_games/test_manifest",
    "program_games/test_positions",
    "protocol/",
    "ranking/",
    "referee/test_clock",
    "referee/test_faults",
    "report/",
    "simulation/",
    "store/",
    "systems/",
    "test_layout",
    "test_readers",
    "tournament/test_environments",
    "tournament/test_stored_games",
    "tournament/test_update",
    "tournament/test_who_won",
    "web/test_accounts",
    "web/test_contests",
    "web/test_descriptions",
    "web/test_drafts",
    "web/test_erasing",
    "web/test_finals",
    "web/test_keeping",
    "web/test_ladder",
    "web/test_limits",
    "web/test_managing",
    "web/test_reveal",
    "web/test_roster",
    "web/test_wording",
)
_LONGEST = (
    "packages/test_fetching",
    "referee/test_dialogue",
    "referee/test_fair_time",
    "sandbox/test_guards",
    "sandbox/test_levels",
    "systems/",
    "tournament/test_resume",
    "web/test_permissions",
    "web/test_real_bots",
)
_SLOW_FIXTURES = {"bench", "browser", "shared_site"}


def is_quick(item):
    is_slow = _needs_postgres(item) or any(map(item.get_closest_marker, ("sandbox", "slow")))
    return _is_listed(item) and _SLOW_FIXTURES.isdisjoint(item.fixturenames) and not is_slow


def arrange(items):
    """A file stays on one worker, and so do all the files that need Chromium, or PostgreSQL.

    Those are long, and go first. The short files that never wait go last, so that no core is idle.
    """
    shared = {item.path: "postgres" for item in items if _needs_postgres(item)}
    shared |= {item.path: "chromium" for item in items if "chromium" in item.fixturenames}

    def turn(item):
        is_long = _name(item).startswith(_LONGEST)
        is_web = _name(item).startswith("web/")
        return item.path not in shared, not is_long, _is_listed(item), not is_web

    items.sort(key=turn)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(shared.get(item.path, _name(item))))


def _needs_postgres(item):
    return "postgresql" in item.name or "postgres_server" in item.fixturenames


def _is_listed(item):
    return _name(item).startswith(_QUICK)


def _name(item):
    return item.nodeid.removeprefix("tests/").partition("::")[0]
