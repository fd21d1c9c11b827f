"""Takes OTLP from a stack.

Each service gets a port of its own, so the sender is known whatever it calls itself. Each port
speaks both HTTP and gRPC, since both kinds of exporter read the same variable.
"""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from aiohttp import web

from ledgerline_contracts import Service
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.ports import LOOPBACK, reserve_port

from .otlp import Export
from .over_http import OverHttp

if TYPE_CHECKING:
    from .over_grpc import OverGrpc

T = TypeVar("T")

_HTTP2_PREFACE = b"PRI "
_TLS_HANDSHAKE = b"\x16\x03"
_MAX_CONNECTIONS = 256
# A sender's broken HTTP is answered with 400, and is no news for the console.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


class Receiver:
    """Calls `take` with each valid export, from a thread of its own."""

    def __init__(self, cleanup: ExitStack, take: Callable[[Export], None]) -> None:
        self._take = take
        # Why each service's last refused export was refused.
        self.refusals: dict[Service, str] = {}
        self.http = OverHttp(self._accept, self.refusals.__setitem__)
        self._ports: dict[tuple[Service, str], int] = {}
        self._listeners: list[asyncio.Server] = []
        self._connections: set[asyncio.Transport] = set()
        self._thawed = asyncio.Event()
        self._thawed.set()
        self._lock = threading.Lock()
        self._owned = cleanup.enter_context(ExitStack())
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._owned.callback(self._stop_loop)
        cleanup.callback(lambda: self._run(self._shut_down()))

    def endpoint(self, service: Service, host: str = LOOPBACK) -> str:
        """Where `service` is to export. The receiver listens on `host` and nowhere else."""
        with self._lock:
            if (service, host) not in self._ports:
                port = reserve_port(self._owned)
                self.listen(service, host, port)
                self._ports[service, host] = port
        return f"http://{host}:{self._ports[service, host]}"

    def listen(self, service: Service, host: str, port: int) -> None:
        """On a given port, such as the one to which a stack that is already running exports."""
        self._run(self._listen(service, host, port))

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Exports are read, but get no answer until the end."""
        self._loop.call_soon_threadsafe(self._thawed.clear)
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._thawed.set)

    @contextmanager
    def gone(self) -> Iterator[None]:
        """Connections are cut, and new ones refused."""
        self._run(self._hang_up())
        try:
            yield
        finally:
            for (service, host), port in self._ports.items():
                # The address of a second stack's network has gone with that stack.
                with suppress(CannotRun):
                    self.listen(service, host, port)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _accept(self, export: Export) -> None:
        await self._thawed.wait()
        self._take(export)

    async def _listen(self, service: Service, host: str, port: int) -> None:
        http = web.Server(
            partial(self.http.answer, service),
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            logger=_SILENT,
        )
        greeter = partial(_Greeter, self._admit, partial(self._hand_over, service, http))
        try:
            self._listeners.append(await self._loop.create_server(greeter, host, port))
        except OSError as error:
            raise CannotRun(
                f"Cannot receive telemetry on {host}:{port}: {error.strerror}."
            ) from None

    def _admit(self, connection: asyncio.Transport) -> None:
        self._connections = {it for it in self._connections if not it.is_closing()} | {connection}
        if len(self._connections) > _MAX_CONNECTIONS:
            connection.abort()

    def _hand_over(
        self, service: Service, http: web.Server, connection: asyncio.Transport, first: bytes
    ) -> None:
        protocol: asyncio.Protocol
        if first.startswith(_TLS_HANDSHAKE):
            self.refusals[service] = "its exporter speaks TLS, but the endpoint is plain http://"
            connection.abort()
            return
        if first.startswith(_HTTP2_PREFACE):
            relay = partial(self._relay, service)
            protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader(), relay)
        else:
            protocol = http()
        connection.set_protocol(protocol)
        protocol.connection_made(connection)
        protocol.data_received(first)

    @cached_property
    def _grpc(self) -> "OverGrpc":
        """Made on demand: a stack that exports over HTTP need not pay for it."""
        # No child of ours uses gRPC, whose handlers would complain at each start of one.
        os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
        from .over_grpc import OverGrpc

        server = OverGrpc(self._take, self.refusals.__setitem__)
        self._owned.callback(server.close)
        return server

    async def _relay(
        self, service: Service, outer: asyncio.StreamReader, back: asyncio.StreamWriter
    ) -> None:
        inner, onward = await asyncio.open_connection(LOOPBACK, self._grpc.port)
        self._grpc.senders[onward.get_extra_info("sockname")[1]] = service
        await asyncio.gather(self._copy(outer, onward), self._copy(inner, back))

    async def _copy(self, source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError):
                while chunk := await source.read(2**16):
                    await self._thawed.wait()
                    target.write(chunk)
                    await target.drain()
        finally:
            target.close()

    async def _hang_up(self) -> None:
        while self._listeners:
            self._listeners.pop().close()
        for connection in self._connections:
            connection.abort()

    async def _shut_down(self) -> None:
        await self._hang_up()
        self._thawed.set()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=1)

    def _stop_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class _Greeter(asyncio.Protocol):
    """Holds a new connection until its first bytes show which protocol it speaks."""

    def __init__(
        self,
        admit: Callable[[asyncio.Transport], None],
        hand_over: Callable[[asyncio.Transport, bytes], None],
    ) -> None:
        self._admit, self._hand_over = admit, hand_over
        self._first = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._connection = cast(asyncio.Transport, transport)
        self._admit(self._connection)

    def data_received(self, data: bytes) -> None:
        self._first += data
        if len(self._first) >= len(_HTTP2_PREFACE):
            self._hand_over(self._connection, self._first)
