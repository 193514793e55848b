"""Plays an agent from Kaggle's rock-paper-scissors competition."""

import os
import sys

from .loading import MODULE_NAME, run_as_module
from .session import Session, whole_number
from .stand_ins import StandIns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOVES = "RPS"
_LARGEST_COPY = 1024 * 1024
_ANY_NUMBER_OF_ARGUMENTS = 0x04


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


def get_score(left: int, right: int) -> int:
    """1 if the left move wins, 0 for a draw and -1 if it loses."""
    return (0, 1, -1)[int(left - right) % 3]


def main(entry: str) -> None:
    session = Session()
    home = os.path.join(os.environ["TMPDIR"], "agent")
    _copy(os.getcwd(), home)
    os.chdir(home)
    sys.path.append(os.path.dirname(os.path.abspath(entry)))
    sys.meta_path.insert(
        0, StandIns("kaggle_environments", {"get_score": get_score, "Struct": Struct})
    )
    agent = _last_callable(run_as_module(entry, lenient=True), home)
    if agent is None:
        sys.exit(f"{entry} defines no function to call.")
    count = _parameter_count(agent)
    configuration = Struct(
        signs=3,
        episodeSteps=session.start["rules"]["rounds"] + 1,
        tieRewardThreshold=20,
        actTimeout=session.start["limits"]["move_ms"] / 1000,
        agentTimeout=session.start["limits"]["match_ms"] / 1000,
        runTimeout=session.start["limits"]["match_ms"] / 1000,
    )
    for turn in session.turns():
        view = turn["view"]
        observation = Struct(
            remainingOverageTime=turn["time_left_ms"] / 1000,
            step=turn["round"] - 1,
            reward=view["my_score"] - view["opponent_score"],
        )
        if view["opponent_last"]:
            observation["lastOpponentAction"] = _MOVES.index(view["opponent_last"])
        action = agent(*(observation, configuration)[:count])
        number = 0 if action is None else whole_number(action)
        if number is not None and 0 <= number < 3:
            session.reply(_MOVES[number])
        else:
            print(f"The agent returned {action!r}. It must return 0, 1 or 2.", file=sys.stderr)
            session.reply(repr(action))


def _copy(source: str, target: str) -> None:
    """Agents write beside themselves. A large file, which scratch may not hold, is linked."""
    os.mkdir(target)
    for entry in os.scandir(source):
        copy = os.path.join(target, entry.name)
        if entry.is_dir():
            _copy(entry.path, copy)
        elif entry.stat().st_size > _LARGEST_COPY:
            os.symlink(entry.path, copy)
        else:
            with open(entry.path, "rb") as original, open(copy, "wb") as file:
                file.write(original.read())


def _last_callable(namespace: "dict[str, Any]", home: str) -> "Any":
    def comes_from_a_library(value: "Any") -> bool:
        name = getattr(value, "__module__", None) or ""
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        return hasattr(value, "__name__") and name != MODULE_NAME and not file.startswith(home)

    callables = [value for value in namespace.values() if callable(value)]
    own = [value for value in callables if not comes_from_a_library(value)] or callables
    return own[-1] if own else None


def _parameter_count(agent: "Any") -> int:
    function = agent if hasattr(agent, "__code__") else agent.__call__
    code = getattr(function, "__code__", None)
    if code is None or code.co_flags & _ANY_NUMBER_OF_ARGUMENTS:
        return 2
    return int(code.co_argcount - hasattr(function, "__self__"))
