"""Fits a UCI engine's parameters to the options that it says it has."""

import re

from botbout.bots import BotError
from botbout.model.environments import Admission
from botbout.model.parameters import Parameters, as_parameter
from botbout.model.terms import Terms
from botbout.model.uci import CHESS960, SEARCH_LIMITS, UCI, EngineOption
from botbout.support.text import one_line, shorten, suggest

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")


def fitted(parameters: Parameters, admission: Admission, terms: Terms) -> Parameters:
    """An engine's parameters in its own spelling, and any other bot's as they are.

    Raises BotError for what it would ignore, since it would then play as another engine.
    """
    if not (admission.entry_point and admission.entry_point.dialect == UCI):
        return parameters
    options = {_key(each.name): each for each in admission.engine_options or ()}
    if terms.rules.get("chess960") and _key(CHESS960) not in options:
        raise BotError(f"The engine has no option {CHESS960}, so it can't play Chess960.")
    found: dict[str, str] = {}
    for name, value in parameters:
        if name in SEARCH_LIMITS:
            option = EngineOption(name, "spin", 1, 10**18 - 1)
        elif admission.engine_options is None:
            raise BotError("It did not answer uci with its options. botbout check may say why.")
        elif _key(name) in options:
            option = options[_key(name)]
        else:
            known = [as_parameter(each.name) for each in options.values()]
            advice = suggest(name, [*known, *SEARCH_LIMITS])
            raise BotError(one_line(f"The engine has no option {name}. {shorten(advice, 1000)}"))
        if option.name in found:
            raise BotError(f"The option {name} is given twice. Keep one of them.")
        found[option.name] = _checked(option, name, value.strip())
    return tuple(found.items())


def _key(name: str) -> str:
    return as_parameter(name).replace("_", "").lower()


def _checked(option: EngineOption, name: str, value: str) -> str:
    if option.kind == "spin":
        if _WHOLE_NUMBER.fullmatch(value) and option.least <= int(value) <= option.most:
            return str(int(value))
        allowed = f"a whole number from {option.least} to {option.most}"
    elif option.choices:
        if choice := next((each for each in option.choices if each.lower() == value.lower()), ""):
            return choice
        allowed = shorten(" or ".join(option.choices), 500)
    else:
        return value
    raise BotError(one_line(f"{name} can't be {shorten(value, 40)!r}. It takes {allowed}."))
