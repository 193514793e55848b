"""A worker process: it plays the matches that come on stdin, until stdin closes."""

import gc
import sys
from pathlib import Path

import trio
from msgspec import Struct

from botbout.errors import BotboutError, GameError
from botbout.games.loading.copies import share_copy
from botbout.model.records import MatchResult, MatchSpec, Program
from botbout.referee import play
from botbout.referee.trace import trace_to
from botbout.sandbox import Sandbox, WarmSandboxes
from botbout.support.children import Link, link_to_parent


class Order(Struct):
    """A match for a worker process to play, with all that it takes."""

    spec: MatchSpec
    programs: list[Program]
    sandbox: Sandbox
    trace: bool
    game_copy: str | None  # the folder in which the parent has unpacked a stored game
    game_program: Program | None = None


class Answer(Struct):
    """A worker process's result, or why it has none."""

    result: MatchResult | None = None
    failure: str = ""
    is_the_games: bool = False  # that failure


async def _serve(parent: Link[Order]) -> None:
    with WarmSandboxes() as warm:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(warm.keep_tidy)
            # Listening on during a match is how we learn, at once, that the coordinator has gone.
            while order := await parent.receive():
                nursery.start_soon(_fulfil, order, parent, warm)
            nursery.cancel_scope.cancel()


async def _fulfil(order: Order, parent: Link[Order], warm: WarmSandboxes) -> None:
    trace = trace_to(sys.stderr, order.spec) if order.trace else None
    if order.game_copy:
        share_copy(order.spec.game, Path(order.game_copy))
    try:
        answer = Answer(
            await play(order.spec, order.programs, order.sandbox, trace, order.game_program, warm)
        )
    except BotboutError as error:
        answer = Answer(failure=str(error), is_the_games=isinstance(error, GameError))
    await parent.send(answer)


if __name__ == "__main__":
    gc.freeze()
    trio.run(_serve, link_to_parent(Order))
