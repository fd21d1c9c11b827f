"""A stack that is already running. Nothing is written until it has proved to be one Ledgerline."""

import fcntl
import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Self

from platformdirs import user_state_path

from ledgerline_contracts import SERVICES, ChaosConfig, ChaosState, operations, preset
from ledgerline_contracts.services import (
    DEFAULT_POSTGRES_DSN,
    DEFAULT_REDIS_URL,
    default_url,
    url_variable,
)
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.stack.addresses import Addresses, from_environment
from ledgerline_support.stack.connections import STORE_ERRORS
from ledgerline_support.stack.identity import require_one_ledgerline
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.target import Announce, Launch, forget_libpq_variables

# Holds the owner's flags during a run, so that the next run can put them back after a SIGKILL.
_OWNERS_FLAGS = "ledgerline:suite:owners-chaos"


@dataclass(frozen=True)
class AttachedTarget:
    # A Compose project, or None for the addresses in the environment.
    project: str | None
    throwaway = False

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        return self

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        if self.project:
            forget_libpq_variables()
        return _attach(self.project, cleanup, announce)


def _attach(project: str | None, cleanup: ExitStack, announce: Callable[[str], None]) -> Stack:
    stack = _with_project(project, cleanup) if project else _without_control(cleanup)
    with stack.hiding_passwords():
        claim = cleanup.enter_context(_claim(project or stack.addresses.urls["gateway"]))
        if claim.read():
            announce("The last run on this stack was killed. Putting the stack back first.")
            _revive(stack)
        require_one_ledgerline(stack)
        claim.write("in use\n")
        claim.flush()
        cleanup.enter_context(_restored_afterwards(stack, claim, announce))
    return stack


def _without_control(cleanup: ExitStack) -> Stack:
    addresses = Addresses(
        {it: from_environment(url_variable(it), default_url(it)) for it in SERVICES},
        from_environment("POSTGRES_DSN", DEFAULT_POSTGRES_DSN),
        from_environment("REDIS_URL", DEFAULT_REDIS_URL),
    )
    return Stack(f"the running stack at {addresses.urls['gateway']}", addresses, cleanup)


def _with_project(project: str, cleanup: ExitStack) -> Stack:
    """Takes the containers' own addresses, lest the suite stop one stack and call another."""
    from ledgerline_support.targets.control.project import (
        addresses_of,
        containers_of,
        use_containers,
    )

    containers = containers_of(project)
    stack = Stack(f"the running Compose project {project}", addresses_of(containers), cleanup)
    use_containers(stack, containers, cleanup.enter_context(Guardian()))
    for name in stack.parts:
        if containers[name].exit_code() is None:
            containers[name].follow_log(tail=200)
    return stack


@contextmanager
def _claim(target: str) -> Iterator[IO[str]]:
    """A locked file. Text in it means that a run began and never finished."""
    folder = user_state_path("ledgerline", ensure_exists=True)
    with (folder / hashlib.sha256(target.encode()).hexdigest()[:16]).open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotRun(
                "Another run is judging this stack; each would flip its flags."
            ) from None
        file.seek(0)
        yield file


@contextmanager
def _restored_afterwards(
    stack: Stack, claim: IO[str], announce: Callable[[str], None]
) -> Iterator[None]:
    redis, api = stack.stores.redis, stack.api()
    try:
        current = api.get(operations.GET_CHAOS)
        redis.set(_OWNERS_FLAGS, current.model_dump_json(), nx=True)
        owners = ChaosState.model_validate_json(redis.get(_OWNERS_FLAGS))
        if not _same(current, preset("clean")):
            ChaosControl(api).set(preset("clean"))
    except Failure as failure:
        raise CannotRun(f"The stack's flags cannot be cleared.\n{failure}") from None
    try:
        yield
    finally:
        try:
            _revive(stack)
            if not _same(api.get(operations.GET_CHAOS), owners):
                ChaosControl(api).set(owners)
            redis.delete(_OWNERS_FLAGS)
            claim.truncate(0)
        except (Failure, CannotRun, *STORE_ERRORS) as error:
            announce(stack.safe(f"The stack could not be put back as it was.\n{error}"))


def _same(one: ChaosConfig, other: ChaosConfig) -> bool:
    return (one.flags, one.rate_ttl_seconds) == (other.flags, other.rate_ttl_seconds)


def _revive(stack: Stack) -> None:
    for part in stack.parts.values():
        part.thaw()
    # The stores come first in `parts`.
    for name, part in stack.parts.items():
        if part.exit_code() is not None:
            stack.start([name])
