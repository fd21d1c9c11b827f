"""Removes a run's containers without the wait that the guardian needs for half-made ones."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ledgerline_support.common.errors import CannotRun

from .containers import engine_errors, remove_labelled
from .guardian import Guardian

_unfinished: Counter[str] = Counter()


@contextmanager
def making_containers(guardian: Guardian) -> Iterator[None]:
    """If this is cut short, the engine may go on making them, and it stays unfinished."""
    guardian.watch_containers()
    _unfinished[guardian.run_id] += 1
    yield
    _unfinished[guardian.run_id] -= 1


def remove_promptly(guardian: Guardian) -> None:
    if not _unfinished[guardian.run_id]:
        with suppress(CannotRun), engine_errors("remove the run's containers"):
            remove_labelled(guardian.run_id, maybe_starting=False)
            guardian.forget_containers()
