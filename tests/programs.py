"""System programs that tests need."""

import os
import shutil

import pytest


def missing(reason):
    """Skips the test, or fails it in CI, where nothing may be missing."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def need(program):
    """The program's path."""
    return shutil.which(program) or missing(f"{program} is not installed")
