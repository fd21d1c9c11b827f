"""Watches Redis for commands that would shorten the stream, now or once it is long enough."""

from contextlib import ExitStack
from uuid import uuid4

from redis import ResponseError

from ledgerline_contracts.events import STREAM
from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.connections import Connections

_REMOVING = {"XTRIM", "XDEL", "XDELEX", "XACKDEL", "DEL", "UNLINK"}
_EXPIRING = {"EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT"}
_CAPS = {"MAXLEN", "MINID"}


class TrimWatch:
    def __init__(self, stores: Connections, cleanup: ExitStack) -> None:
        self._redis = stores.redis
        try:
            self._monitor = cleanup.enter_context(self._redis.monitor())
        except ResponseError:
            raise Skipped("This needs the command MONITOR. Allow it to REDIS_URL's user.") from None

    def trims(self) -> list[str]:
        """The beginnings of such commands, since the watch began."""
        end, found = uuid4().hex, []
        self._redis.echo(end)
        while (command := self._monitor.next_command()["command"]) != f"ECHO {end}":
            name, key, *options = f"{command} ".split(" ", 5)
            capped = name.upper() == "XADD" and _CAPS & {it.upper() for it in options[:3]}
            if key == STREAM and (capped or name.upper() in _REMOVING | _EXPIRING):
                found.append(" ".join([name, key, *options[:3]]))
        return found
