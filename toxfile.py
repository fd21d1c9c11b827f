"""Runs in one checkout take turns to set up, since tox's own set-up cannot overlap."""

import fcntl
from pathlib import Path

from tox.plugin import impl

_LOCK = Path(__file__).open()  # noqa: SIM115


@impl
def tox_add_core_config() -> None:
    fcntl.flock(_LOCK, fcntl.LOCK_EX)


@impl
def tox_before_run_commands() -> None:
    fcntl.flock(_LOCK, fcntl.LOCK_UN)
