"""A TCP proxy that breaks connections while both of their ends live."""

import asyncio
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, Self, get_args
from urllib.parse import urlsplit

from .ports import LOOPBACK

# All but the first let the request through. `resets` sends a reset in place of the reply.
LinkFault = Literal[
    "drops the request", "drops the reply", "resets", "cuts the reply short", "stalls"
]
LINK_FAULTS: tuple[LinkFault, ...] = get_args(LinkFault)

_DEFAULT_PORTS = {"http": 80, "redis": 6379, "postgresql": 5432, "postgres": 5432}
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@dataclass(eq=False)
class Trap:
    """A fault that waits for its message."""

    fault: LinkFault
    # Only a connection that has carried this text is hit.
    mentions: str = ""
    # Asked on the link's thread, before each message that could be hit is passed on.
    when: Callable[[], object] = lambda: True
    # Whether it goes on hitting messages until the link is healed.
    lasts: bool = False
    sprung: bool = False


@dataclass(eq=False)
class _Connection:
    ends: list[asyncio.StreamWriter]
    mentioned: set[Trap] = field(default_factory=set)

    def close(self) -> None:
        for end in self.ends:
            end.close()

    def reset(self) -> None:
        for end in self.ends:
            with suppress(OSError):
                raw = end.get_extra_info("socket")
                raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            end.transport.abort()


class Link:
    """Listens on `host`. Its `url` stands for the given one, credentials and all."""

    def __init__(self, url: str, host: str = LOOPBACK) -> None:
        far = urlsplit(url)
        self._far_end = (far.hostname, far.port or _DEFAULT_PORTS[far.scheme])
        self._listener = socket.create_server((host, 0), backlog=1024)
        credentials, at, _ = far.netloc.rpartition("@")
        near = f"{credentials}{at}{host}:{self._listener.getsockname()[1]}"
        self.url = far._replace(netloc=near).geturl()
        self._traps: tuple[Trap, ...] = ()
        self._connections: set[_Connection] = set()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def arm(self, trap: Trap) -> Trap:
        self._traps += (trap,)
        return trap

    def heal(self) -> None:
        """Removes the traps. What was stalled goes on."""
        self._traps = ()

    def reset(self) -> None:
        """Resets every open connection, idle or not."""
        asyncio.run_coroutine_threadsafe(self._reset_all(), self._loop).result()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._join, sock=self._listener, backlog=1024)
        await self._closing.wait()
        server.close()
        await self._reset_all()

    async def _reset_all(self) -> None:
        for connection in self._connections:
            connection.reset()

    async def _join(self, requests: asyncio.StreamReader, caller: asyncio.StreamWriter) -> None:
        connection = _Connection([caller])
        self._connections.add(connection)
        try:
            # asyncio sets this only on sockets that it made, and a reply would wait 40 ms.
            caller.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies, server = await asyncio.open_connection(*self._far_end)
            connection.ends.append(server)
            await asyncio.gather(
                self._carry(connection, requests, server, is_reply=False),
                self._carry(connection, replies, caller, is_reply=True),
            )
        except (OSError, asyncio.CancelledError):
            connection.reset()
        finally:
            self._connections.remove(connection)

    async def _carry(
        self,
        connection: _Connection,
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        is_reply: bool,
    ) -> None:
        while (data := await source.read(65536)) and not sink.is_closing():
            if trap := self._sprung_by(data, connection, is_reply):
                if trap.fault in ("cuts the reply short", "stalls"):
                    middle = _middle(data)
                    sink.write(data[:middle])
                    data = data[middle:]
                if trap.fault == "resets":
                    connection.reset()
                if trap.fault != "stalls":
                    break
                while trap in self._traps:  # noqa: ASYNC110 (another thread heals)
                    await asyncio.sleep(0.02)
                if sink.is_closing():
                    break
            sink.write(data)
            await sink.drain()
        connection.close()

    def _sprung_by(self, data: bytes, connection: _Connection, is_reply: bool) -> Trap | None:
        for trap in self._traps:
            if trap.mentions.encode() in data:
                connection.mentioned.add(trap)
            if (
                trap in connection.mentioned
                and is_reply != (trap.fault == "drops the request")
                and (trap.lasts or not trap.sprung)
                and trap.when()
            ):
                trap.sprung = True
                return trap
        return None


def _middle(reply: bytes) -> int:
    """In HTTP the end of the headers, where many clients' time-outs end too."""
    head, gap, _ = reply.partition(b"\r\n\r\n")
    return len(head + gap) if gap else len(reply) // 2
