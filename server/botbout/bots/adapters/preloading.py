"""Does a Python bot's first imports in its sandbox's parent, once for all its matches.

None of the bot's code may run here. Any failure makes the bot start cold.
"""

import os
import sys
import time

from .launch import play, prepare
from .loading import AfterImport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_STATE_OF = {
    "random": lambda module: module.getstate(),
    "numpy.random": lambda module: module.get_state()[1].tobytes() + b"%d" % module.get_state()[2],
}


def preload(modules: str, adapter: str, *arguments: str) -> "Callable[[], None]":
    """Gives the function that runs the bot in a fork."""
    prepare(arguments[0])
    if adapter != "wire":
        __import__(adapter, globals(), level=1)
    compile("", "", "exec")  # the first call makes the classes of `ast`
    standard = len(sys.path)
    _import_without_drawing(modules.split())
    # In a new Python, the bot's folder would come before all of these.
    installed = [
        name for path in sys.path[standard:] if os.path.isdir(path) for name in os.listdir(path)
    ]
    taken = _stems([*sys.modules, *installed]) - {"__main__", "__pycache__", "README", ""}
    for folder in {"/box/bot", os.path.dirname(f"/box/bot/{arguments[0]}")}:
        if taken & _stems(os.listdir(folder)):
            sys.exit("A file of the bot's has the name of a module that would hide it.")

    def resume() -> None:
        _reseed()
        _restart_logging()
        play(adapter, list(arguments))

    return resume


def _stems(names: "list[str]") -> "set[str]":
    return {name.partition(".")[0] for name in names}


def _import_without_drawing(modules: "list[str]") -> None:
    """An adapter seeds a generator as it is imported, so a later import's draws would show."""
    states = {}

    def note_state(module: "Any") -> None:
        states[module.__name__] = _STATE_OF[module.__name__](module)

    watcher = AfterImport(dict.fromkeys(_STATE_OF, note_state))
    for name in modules:
        try:
            __import__(name)
        except ModuleNotFoundError as error:  # the bot will meet this itself
            if error.name != name.partition(".")[0]:
                raise
    sys.meta_path.remove(watcher)
    if any(_STATE_OF[name](sys.modules[name]) != state for name, state in states.items()):
        sys.exit("An import drew a random number.")


def _reseed() -> None:
    """As a new import would. `random` sees to that itself, at every fork."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(memoryview(os.urandom(16)).cast("I").tolist())
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()


def _restart_logging() -> None:
    """Its `relativeCreated` counts from this, which is in nanoseconds since Python 3.13."""
    if logging := sys.modules.get("logging"):
        vars(logging)["_startTime"] = time.time_ns() if sys.version_info >= (3, 13) else time.time()
