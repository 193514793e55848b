"""Flags for bots that need more: packages, time and room."""

import sys

import numpy
import pytest

from tests.cli.doctor import guards_untried  # noqa: F401
from tests.helpers import botbout_json, python_bot


@pytest.mark.usefixtures("guards_untried")
def test_doctor_lists_the_packages_of_a_chosen_runtime():
    found = botbout_json("doctor", "--runtime", f"python={sys.prefix}")["runtimes"]
    (python,) = (each for each in found if each["name"] == "python")
    assert python["packages"]["numpy"] == numpy.__version__


def test_overage_pays_for_a_slow_move(tmp_path):
    bot = python_bot(
        tmp_path / "a.py", "time.sleep(0.4 * (round == 1)); assert message['overage_left_ms']"
    )
    flags = ("--game=rps", "--rule=rounds=2", "--move-ms=100", "--overage-ms=20000")
    assert botbout_json("match", bot, "sample:rock", *flags)["seats"][0]["fault"] is None
