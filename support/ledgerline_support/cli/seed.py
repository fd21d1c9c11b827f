"""`ledgerline seed`."""

import os

from ledgerline_contracts.services import DEFAULT_POSTGRES_DSN
from ledgerline_support.stack.addresses import from_environment
from ledgerline_support.targets.processes.commands import reference_variables, reference_with


def become_seed() -> None:
    """Replaces this process with the reference's seed command."""
    dsn = from_environment("POSTGRES_DSN", DEFAULT_POSTGRES_DSN)
    command = reference_with([]).of("seed")
    os.execve(command[0], command, {**os.environ, **reference_variables(), "POSTGRES_DSN": dsn})
