"""A stack that is already running. Nothing is written until it has proved to be one Ledgerline."""

import fcntl
import hashlib
import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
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
_PUT_BACK_TRIES = 5


@dataclass(frozen=True)
class AttachedTarget:
    # A Compose project, or None for the addresses in the environment.
    project: str | None
    throwaway = False
    copy_gib = math.inf

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        return self

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        with _turn(self.project):
            guardian = cleanup.enter_context(Guardian())
            cleanup.enter_context(guardian.if_killed(_put_back, self.project))
            return _attach(self.project, guardian, cleanup, announce)


def _put_back(project: str | None) -> None:
    """For the guardian of a run that was killed. Whatever it cannot do, the next run does."""
    # On a busy host a service may miss a deadline, and nobody is there to try again.
    for _ in range(_PUT_BACK_TRIES):
        with suppress(CannotRun), _turn(project), ExitStack() as cleanup:
            if _record(project).exists() and _record(project).stat().st_size:
                _attach(project, cleanup.enter_context(Guardian()), cleanup, lambda _: None)


def _attach(
    project: str | None, guardian: Guardian, cleanup: ExitStack, announce: Announce
) -> Stack:
    # The user's own address may rely on libpq's variables, but not on those that restyle values.
    forget_libpq_variables("PG.*" if project else "PGDATESTYLE|PGTZ|PGGEQO")
    stack = _with_project(project, guardian, cleanup) if project else _without_control(cleanup)
    with stack.hiding_passwords():
        claim = cleanup.enter_context(_claim(project))
        if claim.read():
            announce("The last run on this stack was killed. Putting the stack back first.")
            _revive(stack)
        require_one_ledgerline(stack)
        try:
            os.write(claim.fileno(), b"in use\n")
        except OSError as error:
            raise _cannot_record(_record(project).parent, error) from None
        cleanup.enter_context(_restored_afterwards(stack, claim, announce))
    return stack


def _without_control(cleanup: ExitStack) -> Stack:
    addresses = Addresses(
        {it: from_environment(url_variable(it), default_url(it)) for it in SERVICES},
        from_environment("POSTGRES_DSN", DEFAULT_POSTGRES_DSN),
        from_environment("REDIS_URL", DEFAULT_REDIS_URL),
    )
    return Stack(f"the running stack at {addresses.urls['gateway']}", addresses, cleanup)


def _with_project(project: str, guardian: Guardian, cleanup: ExitStack) -> Stack:
    """Takes the containers' own addresses, lest the suite stop one stack and call another."""
    from ledgerline_support.targets.compose.running import running_project

    return running_project(project, guardian, cleanup)


def _record(project: str | None) -> Path:
    target = project or from_environment(url_variable("gateway"), default_url("gateway"))
    return user_state_path("ledgerline") / hashlib.sha256(target.encode()).hexdigest()[:16]


def _opened(path: Path) -> IO[str]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("a+")
    except OSError as error:
        raise _cannot_record(path.parent, error) from None


def _cannot_record(folder: Path, error: OSError) -> CannotRun:
    return CannotRun(
        f"Cannot write in {folder}, where a run notes that it is using a stack: "
        f"{error.strerror}. Set XDG_STATE_HOME to another folder."
    )


@contextmanager
def _turn(project: str | None) -> Iterator[None]:
    """Makes a new run wait while the stack is put back after one that was killed."""
    with _opened(_record(project).with_suffix(".turn")) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def _claim(project: str | None) -> Iterator[IO[str]]:
    """A locked file. Text in it means that a run began and never finished."""
    with _opened(_record(project)) as file:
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
