"""A loopback proxy that delivers a request and loses its reply."""

import select
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from ledgerline_contracts import deadlines
from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.ports import LOOPBACK

_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@contextmanager
def lossy_proxy(url: str) -> Iterator[str]:
    """An address that stands for `url`, for one request."""
    target = urlsplit(url)
    if target.scheme != "http":
        raise Skipped("A reply can be cut off only on plain HTTP. Give an http:// GATEWAY_URL.")
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(deadlines.ANSWER)
        upstream = (target.hostname, target.port or 80)
        relay = threading.Thread(target=_relay, args=(listener, upstream), daemon=True)
        relay.start()
        yield f"http://{LOOPBACK}:{listener.getsockname()[1]}{target.path}"
        relay.join()


def _relay(listener: socket.socket, upstream: tuple[str, int]) -> None:
    with (
        suppress(OSError),
        listener.accept()[0] as caller,
        socket.create_connection(upstream, deadlines.ANSWER) as server,
    ):
        caller.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        # The server's first byte shows that it has done the work, and is never passed on.
        while select.select([caller, server], [], [], deadlines.ANSWER)[0] == [caller]:
            if not (request := caller.recv(65536)):
                return
            server.sendall(request)
