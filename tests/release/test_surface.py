"""Nothing that a release's docs showed to programs is gone. The lists hold no more than that."""

from pathlib import Path

import pytest

from tests.cli.doctor import guards_untried  # noqa: F401
from tests.release import surface


def gone(name, now):
    then = (Path(__file__).with_name("format-1") / f"{name}.txt").read_text().splitlines()
    assert len(then) > 20
    return sorted(set(then) - now)


def test_the_public_names_and_their_arguments_are_there():
    assert gone("names", surface.python_names()) == []


def test_the_commands_and_their_flags_are_there():
    assert gone("flags", surface.flags()) == []


@pytest.mark.usefixtures("guards_untried")
def test_the_json_keys_and_csv_columns_are_there(tmp_path):
    assert gone("keys", surface.json_keys(tmp_path)) == []


def test_the_routes_of_the_api_are_there():
    assert gone("routes", surface.routes()) == []
