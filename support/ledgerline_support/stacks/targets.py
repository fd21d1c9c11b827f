"""From the options to a running stack."""

import os
from collections.abc import Callable, Collection
from contextlib import ExitStack

from ledgerline_contracts import SERVICES

from ..settings import Settings
from .stack import Stack


def open_stack(
    settings: Settings,
    cleanup: ExitStack,
    announce: Callable[[str], None],
    hold_back: Collection[str] = (),
) -> Stack:
    """Starts or attaches to the target. Closing `cleanup` undoes that, even half done."""
    # libpq lets variables such as PGHOSTADDR and PGSERVICE override what an address leaves out.
    if not (settings.attach and not settings.project):
        for name in [name for name in os.environ if name.startswith("PG")]:
            del os.environ[name]
    # Each target is imported on demand: the Docker libraries alone take a quarter of a second.
    if settings.attach or settings.project:
        from .attach import attach

        return attach(settings.project, cleanup, announce)
    stack = _seeded(settings, cleanup, announce)
    with stack.hiding_passwords():
        stack.start(service for service in SERVICES if service not in hold_back)
    return stack


def _seeded(settings: Settings, cleanup: ExitStack, announce: Callable[[str], None]) -> Stack:
    """A throwaway stack whose stores run and are seeded, and whose services have yet to start."""
    if settings.compose:
        from .compose import start_compose

        return start_compose(settings.compose, settings, cleanup, announce)
    from .commands import read_procfile, reference_with
    from .local import start_local

    procfile = settings.procfile
    commands = read_procfile(procfile) if procfile else reference_with(settings.service)
    return start_local(commands, settings, cleanup, announce)
