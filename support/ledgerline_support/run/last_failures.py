"""The scenarios that did not pass when they were last judged from this folder."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from .results import ScenarioResult


def last_failures() -> set[str]:
    try:
        return set(_file().read_text(errors="replace").split())
    except OSError:
        return set()


def remember_failures(results: Iterable[ScenarioResult]) -> None:
    """A scenario that was not judged this time stays as it was."""
    missed: dict[str, bool] = {}
    for it in results:
        missed[it.id] = missed.get(it.id, False) or it.needs_attention
    before = last_failures()
    after = (before - missed.keys()) | {name for name in missed if missed[name]}
    # With no cache to write to, --failed judges everything, which is safe.
    with suppress(OSError):
        if after != before:
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_text("".join(f"{name}\n" for name in sorted(after)))


def _file() -> Path:
    folder = hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:16]
    return user_cache_path("ledgerline") / "failed" / folder
