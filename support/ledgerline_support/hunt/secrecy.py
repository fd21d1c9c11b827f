"""Lets other commands know that a stack's flags are a hunt's secret.

A hunt locks one byte of an empty file, at the number of its gateway's port. The system lifts the
lock however the hunt ends.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_state_path

from ledgerline_support.common.errors import CannotRun


@contextmanager
def flags_kept_secret(gateway: str) -> Iterator[None]:
    try:
        _locks().parent.mkdir(parents=True, exist_ok=True)
        file = _locks().open("a")
    except OSError as error:
        raise CannotRun(f"Cannot write {_locks()}: {error.strerror}.") from None
    with file:
        fcntl.lockf(file, fcntl.LOCK_EX, 1, _port(gateway))
        yield


def require_no_hunt(gateway: str) -> None:
    if not _locks().exists():
        return
    with _locks().open() as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _port(gateway))
        except OSError:
            raise CannotRun(
                "A hunt is being played on this stack, so its flags are neither shown nor changed. "
                "`ledgerline hunt reveal` ends the round and tells you the answer."
            ) from None


def _locks() -> Path:
    return user_state_path("ledgerline") / "hunts"


def _port(gateway: str) -> int:
    return urlsplit(gateway).port or 80
