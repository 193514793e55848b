"""Plays an agent from Kaggle's rock-paper-scissors competition."""

import os
import sys

from .ipython import NAMES
from .loading import MODULE_NAME, RETURNED_NONE, hint, warn, work_in_a_copy
from .running import run_as_module
from .session import Session, whole_number
from .stand_ins import StandIns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOVES = "RPS"
_KAGGLES_ROUNDS = 999  # its 1,000 steps count the start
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
    home = work_in_a_copy()  # agents write beside themselves
    sys.path.append(os.path.dirname(os.path.abspath(entry)))
    sys.meta_path.insert(
        0, StandIns("kaggle_environments", {"get_score": get_score, "Struct": Struct})
    )
    callables = _own_callables(run_as_module(entry, may_try_itself=True), home)
    if not callables:
        sys.exit(f"{entry} defines no function to call.")
    name, agent = list(callables.items())[-1]
    count, rounds = _parameter_count(agent), session.start["rules"]["rounds"]
    configuration = Struct(
        signs=3,
        episodeSteps=rounds + 1,
        tieRewardThreshold=20,
        actTimeout=session.start["limits"]["move_ms"] / 1000,
        agentTimeout=session.start["limits"]["match_ms"] / 1000,
        runTimeout=session.start["limits"]["match_ms"] / 1000,
        __raw_path__=os.path.abspath(entry),
    )
    has_returned_none = False
    for turn in session.turns():
        view = turn["view"]
        observation = Struct(
            remainingOverageTime=min(turn.get("overage_left_ms", 0), turn["time_left_ms"]) / 1000,
            step=turn["round"] - 1,
            reward=view["my_score"] - view["opponent_score"],
        )
        if view["opponent_last"]:
            observation["lastOpponentAction"] = _MOVES.index(view["opponent_last"])
        try:
            action = agent(*(observation, configuration)[:count])
        except Exception:
            _explain_failure(turn["round"], name, callables)
            raise
        is_first_none = action is None and not has_returned_none
        has_returned_none |= is_first_none
        # Again in the last round, since a long log loses its middle.
        if is_first_none or (has_returned_none and turn["round"] == rounds):
            warn(name, RETURNED_NONE)
        number = 0 if action is None else whole_number(action)
        if number is not None and 0 <= number < 3:
            session.reply(_MOVES[number])
        else:
            print(f"The agent returned {action!r}. It must return 0, 1 or 2.", file=sys.stderr)
            if isinstance(action, str) and action in tuple(_MOVES):
                hint(
                    f"{name} was taken for a Kaggle agent, which returns 0, 1 or 2. "
                    "A function that returns a letter begins `def choose_move(view):`."
                )
                session.reply(f"a Kaggle agent's letter {action}")  # alone, it would be played
            else:
                _explain_failure(turn["round"], name, callables)
                session.reply(repr(action))


def _explain_failure(round_number: int, name: str, callables: "dict[str, Any]") -> None:
    if round_number == _KAGGLES_ROUNDS + 1:
        hint(
            f"Kaggle plays {_KAGGLES_ROUNDS} rounds, and this was round {round_number}.",
            for_operator=f"To play as many, give --rule rounds={_KAGGLES_ROUNDS}.",
        )
    elif len(callables) > 1 and not _takes_an_observation(callables[name]):
        hint(
            f"As on Kaggle, the last callable in the file was taken for the agent, and that is "
            f"{name}. If it is a helper, move the agent to the end of the file."
        )


def _takes_an_observation(agent: "Any") -> bool:
    """By its parameters' names, which is enough to choose a hint."""
    code = getattr(agent, "__code__", None) or getattr(agent.__call__, "__code__", None)
    return code is not None and any("obs" in each for each in code.co_varnames[: code.co_argcount])


def _own_callables(namespace: "dict[str, Any]", home: str) -> "dict[str, Any]":
    def comes_from_a_library(value: "Any") -> bool:
        name = getattr(value, "__module__", None) or ""
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        return hasattr(value, "__name__") and name != MODULE_NAME and not file.startswith(home)

    own = (name for name in namespace if name not in NAMES)
    every = {name: namespace[name] for name in own if callable(namespace[name])}
    return {name: each for name, each in every.items() if not comes_from_a_library(each)} or every


def _parameter_count(agent: "Any") -> int:
    function = agent if hasattr(agent, "__code__") else agent.__call__
    code = getattr(function, "__code__", None)
    if code is None or code.co_flags & _ANY_NUMBER_OF_ARGUMENTS:
        return 2
    return int(code.co_argcount - hasattr(function, "__self__"))
