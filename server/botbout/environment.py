"""Private. What a child process may inherit."""

import os


def child_environment() -> dict[str, str]:
    """Ours, less whatever leads to the database."""
    return {
        name: value
        for name, value in os.environ.items()
        if name != "BOTBOUT_DATABASE" and not name.startswith("PG")
    }
