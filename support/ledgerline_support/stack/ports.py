"""Loopback ports that stay ours while a service is down."""

import random
import socket
from contextlib import ExitStack, suppress

from ledgerline_support.common.errors import CannotRun

LOOPBACK = "127.0.0.1"
# Below the range from which the system numbers outgoing connections, one of which could
# otherwise take the port of a stopped service.
_RANGE = range(20_000, 32_000)


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.removeprefix("::ffff:").startswith("127.")


def reserve_port(cleanup: ExitStack) -> int:
    """A free TCP port. We hold the UDP port of that number, which tells other runs to keep off."""
    for port in random.SystemRandom().sample(_RANGE, 200):
        with suppress(OSError), ExitStack() as attempt, socket.socket() as trial:
            token = attempt.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            token.bind((LOOPBACK, port))
            trial.bind((LOOPBACK, port))
            cleanup.push(attempt.pop_all())
            return port
    raise CannotRun(f"No free loopback port between {_RANGE.start} and {_RANGE.stop}.")
