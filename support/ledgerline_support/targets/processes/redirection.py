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
# As in `export $(cat .env)` and `env $(xargs <.env) program`.
_PASTES_A_FILE = re.compile(r"\b(env|export)\s+(\$\([^()]*\))(?=[\s;&]|$)")
# Ends the shell if a file moves an address to another port. A program can write within
# milliseconds of its start, so only the shell itself is sure to be in time.
_SHELL_CHECKS = f"""
for _name in {" ".join(_VARIABLES)}; do eval "_given_$_name=\\${{$_name##*:}}"; done;
_keeps() {{
  eval "_port=\\${{_given_$1%%/*}}";
  case "$2/" in *[:=]"$_port"[!0-9]*) return;; esac;
  echo "$3 replaces the $1 that this run gave, so the command was not run. {ADVICE}" >&2;
  return 1;
}};
_sourced() {{
  \\. "$@"; _status=$?;
  for _name in {" ".join(_VARIABLES)}; do
    eval "_now=\\${{$_name-}}"; _keeps $_name "$_now" "$1" || exit 78;
  done;
  return $_status;
}};
_pasted() {{
  for _word; do case $_word in {"|".join(f"{name}=*" for name in _VARIABLES)})
    _keeps "${{_word%%=*}}" "$_word" "A file" || {{ kill -s KILL $$; exit; }};;
  esac; done;
  printf '%s ' "$@";
}};
alias .=_sourced source=_sourced
"""


def guarded(line: str) -> str:
    """A shell command line that does the same, unless a file that it reads redirects it."""
    checked = _PASTES_A_FILE.sub(r"\1 $(_pasted \2)", line)
    if checked == line and not _SOURCES_A_FILE.search(line):
        return line
    return f"{' '.join(_SHELL_CHECKS.split())}\n{checked}"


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
