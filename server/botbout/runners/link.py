"""What a coordinator and its worker processes say to each other, as JSON lines."""

from typing import Generic, TypeVar

import msgspec
import trio
from msgspec import Struct

from botbout.records import MatchResult, MatchSpec, Program
from botbout.sandbox import Sandbox

Message = TypeVar("Message")


class Order(Struct):
    spec: MatchSpec
    programs: list[Program]
    sandbox: Sandbox
    trace: bool


class Delivery(Struct):
    result: MatchResult | None = None
    failure: str = ""


class Receiver(Generic[Message]):
    def __init__(self, stream: trio.abc.ReceiveStream, kind: type[Message]) -> None:
        self._stream = stream
        self._decode = msgspec.json.Decoder(kind).decode

    async def receive(self) -> Message | None:
        """None once the other side has gone. The sides take turns, so a line ends a chunk."""
        line = bytearray()
        while not line.endswith(b"\n"):
            if not (chunk := await self._stream.receive_some()):
                return None
            line += chunk
        return self._decode(line)


async def send(stream: trio.abc.SendStream, message: Order | Delivery) -> None:
    await stream.send_all(msgspec.json.encode(message) + b"\n")
