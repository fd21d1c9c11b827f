"""Stops a command whose shell or wrapper replaces the addresses that the run gave it."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import Addresses
from ledgerline_support.stack.own_stores import ADVICE
from ledgerline_support.stack.ports import LOOPBACK, is_loopback
from ledgerline_support.targets.control.process_insides import listening_ports
from ledgerline_support.targets.control.processes import Process

_VARIABLES = sorted(
    Addresses(dict.fromkeys(SERVICES, ""), "", "").environment(),
    key=lambda name: name not in ("POSTGRES_DSN", "REDIS_URL"),
)
_SOURCES_A_FILE = re.compile(r"(^|[\s;&|({])(\.|source)\s")
# Makes `.` end the shell if the file has moved an address to another port. A program can write
# within a millisecond of its start, so only the shell itself is sure to be in time.
_CHECKED_SOURCING = f"""
for _name in {" ".join(_VARIABLES)}; do eval "_given_$_name=\\${{$_name##*:}}"; done;
_checked_source() {{
  \\. "$@"; _status=$?;
  for _name in {" ".join(_VARIABLES)}; do
    eval "_now=\\${{$_name-}} _port=\\${{_given_$_name%%/*}}";
    case "$_now/" in *[:=]"$_port"[!0-9]*) continue;; esac;
    echo "$1 replaces the $_name that this run gave, so the command was not run.
      Write it there as $_name=\\${{$_name:-your own}}.";
    exit 78;
  done;
  return $_status;
}};
alias .=_checked_source source=_checked_source
"""


def guarded(line: str) -> str:
    """A shell command line that does the same, unless a file that it sources redirects it."""
    if not _SOURCES_A_FILE.search(line):
        return line
    return f"{' '.join(_CHECKED_SOURCING.split())}\n{line}"


def require_given_addresses(processes: Iterable[Process], starting: bool = False) -> None:
    """Reads the environment of all that the commands have started, for scripts and wrappers."""
    for process in processes:
        members = process.members()
        for member in members:
            for variable, address in _replaced(process, member):
                if not _leads_to_own_proxy(address, members, starting):
                    process.kill()
                    raise CannotRun(
                        f"The command for {process.name} replaces the {variable} that this run "
                        f"gave it, so it was stopped. {ADVICE}"
                    )


def _replaced(process: Process, member: psutil.Process) -> list[tuple[str, str]]:
    given = process.environment or {}
    try:
        found = member.environ()
    except (psutil.Error, OSError):
        return []
    # The same address may be spelt in another way, or with a driver's parameters.
    return [
        (name, found[name])
        for name in _VARIABLES
        if found.get(name, given[name]) != given[name]
        and not re.search(rf"[:=]{urlsplit(given[name]).port}\b", found[name])
    ]


def _leads_to_own_proxy(address: str, members: list[psutil.Process], starting: bool) -> bool:
    """A command may start a pooler for its service. Until that listens, its port is free."""
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.port and is_loopback(parts.hostname or ""):
            return (starting and _free(parts.port)) or parts.port in listening_ports(members)
    return False


def _free(port: int) -> bool:
    with suppress(OSError), socket.socket() as trial:
        trial.bind((LOOPBACK, port))
        return True
    return False
