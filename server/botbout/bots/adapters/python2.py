"""Starts a Python 2 bot: `python2 python2.py DIALECT ENTRY`. This file is Python 2 as well."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import typing  # noqa: F401 (for a type comment)


def load(entry):
    # type: (str) -> types.CodeType
    sys.argv = [entry]
    del sys.path[0]
    if len(os.listdir(".")) > 1:
        # Last, so that a bot named random.py still gets the real random.
        sys.path.append(os.path.dirname(os.path.abspath(entry)))
    with open(entry) as source:
        return compile(source.read() + "\n", entry, "exec", 0, True)


def play_rpscontest(script):
    # type: (types.CodeType) -> None
    """Runs the script once a round, in one lasting namespace."""
    import json
    import random

    questions, replies = os.fdopen(os.dup(0)), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    random.seed(int(json.loads(questions.readline())["entropy"], 16))
    os.write(replies, b'{"ready":true}\n')
    namespace = {}  # type: dict[str, object]
    for line in iter(questions.readline, ""):
        message = json.loads(line)
        if message["type"] == "turn":
            namespace["input"] = str(message["view"]["opponent_last"] or "")
            exec(script, namespace)
            output = namespace.get("output")
            move = output if output in (None, "R", "P", "S", "r", "p", "s") else repr(output)[:200]
            os.write(replies, (json.dumps({"move": move}) + "\n").encode())


def report(*error):
    # type: (*typing.Any) -> None
    sys.__excepthook__(*error)
    sys.stderr.write("botbout: nothing caught this error.\n")  # as `launch` does


if __name__ == "__main__":
    import types

    sys.excepthook = report
    dialect, entry = sys.argv[1:]
    if dialect == "rpscontest":
        play_rpscontest(load(entry))
    else:
        adapter = sys.modules["__main__"]  # Python 2 wipes a module that nothing refers to
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = entry
        exec(load(entry), vars(main))
