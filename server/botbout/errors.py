"""Whose mistake it was. A bot's mistake in a match is no exception: it is a `Fault`."""


class BotboutError(Exception):
    """The base of every error whose message is written for the user."""


class InputError(BotboutError):
    """A wrong call or wrong input. The message names the cause and the fix."""


class HostError(BotboutError):
    """A failure of the machine or the referee. It never costs a bot a match."""


class GameError(HostError):
    """A failure in a game's own code."""


def main_cause(error: BaseException) -> BaseException:
    """The one exception to report out of trio's groups: Ctrl-C, else a bug, else the first."""
    if not isinstance(error, BaseExceptionGroup):
        return error
    causes = [main_cause(each) for each in error.exceptions]
    return min(
        causes,
        key=lambda cause: (
            not isinstance(cause, KeyboardInterrupt),
            isinstance(cause, BotboutError),
        ),
    )
