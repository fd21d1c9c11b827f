"""Finds out whether more than one process serves a service's calls.

A wrapper, a supervisor or a helper may hold the listening socket too, so what counts is who
takes new connections.
"""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

from ledgerline_contracts import SERVICES, Service, operations
from ledgerline_support.common.errors import Skipped, require
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.insides import Insides
from ledgerline_support.stack.stack import NEEDS_CONTROL, Stack

# If the system shares them out by chance, one of two workers gets all once in eight million times.
_CONNECTIONS = 24
_ACCEPT_SECONDS = 2


def serving_processes(stack: Stack) -> dict[Service, int]:
    """For each service, how many processes were seen to serve it."""
    if not stack.insides:
        raise Skipped(f"This needs to see the services' processes. {NEEDS_CONTROL}")
    with ThreadPoolExecutor(len(SERVICES)) as threads:
        return dict(zip(SERVICES, threads.map(lambda it: _count(stack, it), SERVICES), strict=True))


def require_one_each(counts: dict[Service, int]) -> None:
    several = [f"at least {count} serve {name}" for name, count in counts.items() if count > 1]
    require(
        not several,
        "each service is one process, with any number of threads",
        ", ".join(several),
        "the number of workers that its server starts",
    )


def _count(stack: Stack, service: Service) -> int:
    insides = stack.insides[service]
    if insides.process_count() == 1:
        return 1
    # These show workers behind a proxy, or in a container whose sockets cannot be seen.
    asked = [stack.api().send(operations.HEALTH[service]) for _ in range(_CONNECTIONS)]
    instances = len({it.answer().data.instance_id for it in asked})
    return instances if instances > 1 else count_acceptors(insides, stack.addresses.urls[service])


def count_acceptors(insides: Insides, url: str) -> int:
    before = [it for it in insides.sockets() if it.port == insides.port]
    listeners = {it.pid for it in before if not it.remote}
    earlier = {it.remote for it in before}
    if not listeners:
        return 1

    def acceptors() -> set[int]:
        held = [it for it in insides.sockets() if it.port == insides.port and it.remote]
        # A helper that is forked meanwhile inherits connections, but has none of its own.
        holders = {it.remote: it.pid for it in sorted(held, key=lambda it: -it.pid)}
        pids = {pid for remote, pid in holders.items() if remote not in earlier}
        # A sole listener that shares out its connections holds each for a moment.
        return (pids - listeners or pids) if len(listeners) == 1 else pids

    with ExitStack() as cleanup:
        _begin_requests(url, cleanup)
        first = wait_until(acceptors, _ACCEPT_SECONDS, longest_pause=0.2)
        if len(first) != 1 or first == listeners:
            return max(len(first), 1)
        # The quickest worker may take them all, so the others get a turn without it.
        [quickest] = first
        cleanup.callback(insides.send, quickest, signal.SIGCONT)
        insides.send(quickest, signal.SIGSTOP)
        _begin_requests(url, cleanup)
        others = wait_until(lambda: acceptors() - first, _ACCEPT_SECONDS, longest_pause=0.2)
        return 1 + len(others)


def _begin_requests(url: str, cleanup: ExitStack) -> None:
    """An unfinished request keeps its connection with the process that took it."""
    parts = urlsplit(url)
    for _ in range(_CONNECTIONS):
        try:
            connection = socket.create_connection((parts.hostname, parts.port or 80), timeout=1)
            cleanup.enter_context(connection).sendall(b"GET /healthz HTTP/1.1\r\n")
        except OSError:
            # Its queue of connections is full, which leaves enough to be taken.
            return
