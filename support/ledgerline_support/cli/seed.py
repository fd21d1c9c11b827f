"""`ledgerline seed`."""

import os

from ledgerline_contracts.services import DEFAULT_POSTGRES_DSN

from ..stacks.addresses import from_environment
from ..stacks.commands import reference_with


def become_seed() -> None:
    """Replaces this process with the reference's seed command."""
    dsn = from_environment("POSTGRES_DSN", DEFAULT_POSTGRES_DSN)
    command = reference_with([]).of("seed")
    os.execve(command[0], command, {**os.environ, "POSTGRES_DSN": dsn})
