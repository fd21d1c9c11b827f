"""Refuses a service whose command runs it in a container: signals would reach only the client."""

import re
from contextlib import suppress

import psutil

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.control.process_insides import ProcessInsides, listening_ports

_STARTS_A_CONTAINER = re.compile(
    r"(^|[\s/])(docker|podman|nerdctl)(-compose)?(\s+\S+)*?\s+(run|start|up)(\s|$)"
)


def require_no_container_line(name: str, line: str) -> None:
    """An earlier command of the line may use a container, to build the program."""
    if _STARTS_A_CONTAINER.search(re.split(r"&&|;|\s&\s", line.rstrip("; "))[-1]):
        raise _refusal(name)


def require_no_container(insides: ProcessInsides, passwords: set[str]) -> None:
    """For a service that answers, and whose script may have started a container."""
    members = insides.process.members()
    if any(map(_is_client, members)) and insides.port not in listening_ports(members):
        insides.process.stop()
        with suppress(CannotRun):
            _remove_containers_given(passwords)
        raise _refusal(insides.process.name)


def _is_client(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(_STARTS_A_CONTAINER.match(" ".join([process.name(), *process.cmdline()[1:]])))
    return False


def _remove_containers_given(passwords: set[str]) -> None:
    """Only this run's commands can have given a container this run's random password."""
    from ledgerline_support.targets.control.containers import engine, engine_errors

    with engine_errors("remove a service's container"):
        for container in engine().containers.list(ignore_removed=True):
            if any(password in str(container.attrs["Config"]) for password in passwords):
                container.remove(force=True)


def _refusal(name: str) -> CannotRun:
    return CannotRun(
        f"The command for {name} runs it in a container, which the suite could neither kill nor "
        "freeze. Describe the stack in a Compose file, and use --compose FILE. "
        "`ledgerline export compose DIR` writes one to start from."
    )
