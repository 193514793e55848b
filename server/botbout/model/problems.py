"""What is wrong with a bot, in parts, so that each reader can be shown their own."""

from msgspec import Struct


class Problem(Struct, frozen=True, omit_defaults=True):
    """Why a bot is rejected or warned about.

    Only `operator_hint` may name a flag of ours, a path of this machine or a way to install
    something. An entrant on a site can use none of these, and is shown all the rest.
    """

    cause: str
    hint: str = ""  # for the bot's author
    operator_hint: str = ""  # in place of `hint`, for whoever runs botbout
    file: str = ""  # the name of the bot's file that is at fault, without its folder
    line: int | None = None
    log: str = ""  # what its build printed

    @property
    def fullest_hint(self) -> str:
        return self.operator_hint or self.hint

    def __str__(self) -> str:
        hint = self.fullest_hint
        if self.log:
            first, _, rest = self.log.partition("\n")
            log = rest if self.cause.endswith(first) else self.log  # the cause may quote it
            return "\n".join(filter(None, (self.cause, hint and f"Hint: {hint}", log)))
        return f"{self.cause} {hint}" if hint else self.cause
