"""Tells a Postgres or a Redis that is not the run's from all else that a program may call."""

import re
import socket
import struct
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ledgerline_support.stack.own_stores import telemetry_ports
from ledgerline_support.stack.ports import is_loopback
from ledgerline_support.targets.control.connect_filter import Destination

# These need not be asked. Behind TLS, as on 6380, a Redis would not answer.
_BY_PORT = {5432: "postgres", 6379: "redis", 6380: "redis"}
_BY_PATH = {"postgres": r"\.s\.PGSQL\.\d+$", "redis": r"(redis|valkey)[^/]*(/[^/]+)?$"}
# A question that changes nothing and needs no login, and how that store answers it.
_GREETINGS = {
    "postgres": (struct.pack("!II", 8, 80877103), rb"[SN]\Z"),
    "redis": (b"PING\r\n", rb"\+PONG|-(NOAUTH|NOPERM|DENIED|LOADING)"),
}
_ANSWER_SECONDS = 0.75
_WEB_PORTS = {53, 80, 443}
_LISTENING = re.compile(r"^ *\d+: \w+:(\w{4}) \w+:\w{4} 0A", re.MULTILINE)


class OtherStores:
    """What starts to listen on this machine later, such as a service's pooler, is the run's."""

    def __init__(self, own_ports: Iterable[int], environments: Iterable[Mapping[str, str]]) -> None:
        self._harmless = _WEB_PORTS.union(own_ports, *map(telemetry_ports, environments))
        self._began = time.time()
        tables = "".join(it.read_text() for it in Path("/proc/net").glob("tcp*"))
        self._older_ports = {int(it, 16) for it in _LISTENING.findall(tables)}
        self._asked: dict[Destination, str | None] = {}

    def at(self, destination: Destination) -> str | None:
        """`postgres` or `redis`, if that is where a connection would lead."""
        if isinstance(destination, str):
            with suppress(OSError):
                if Path(destination).stat().st_mtime < self._began:
                    return next((k for k, v in _BY_PATH.items() if re.search(v, destination)), None)
            return None
        host, port = destination
        if port in self._harmless or (is_loopback(host) and port not in self._older_ports):
            return None
        if destination not in self._asked:
            answering = (it for it in _GREETINGS if _answers_as(it, destination))
            self._asked[destination] = _BY_PORT.get(port) or next(answering, None)
        return self._asked[destination]


def _answers_as(store: str, address: tuple[str, int]) -> bool:
    question, expected = _GREETINGS[store]
    with suppress(OSError), socket.create_connection(address, _ANSWER_SECONDS) as line:
        line.sendall(question)
        return bool(re.match(expected, line.recv(64)))
    return False
