"""Notices changes to the user's files, for `--watch`."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import watchfiles

_BUILD_FOLDERS = ("target", "obj", ".gradle", "_build")
_LOG_FILES = (r"\.log$", r"\.out$")


def watch_files(
    paths: list[Path], ignored: list[Path], on_change: Callable[[], None], cleanup: ExitStack
) -> None:
    """What a build or a running service writes would restart the services without end."""
    usual = watchfiles.DefaultFilter
    roots, reports = [it.resolve() for it in paths], [it.resolve() for it in ignored]
    wanted = usual(
        ignore_dirs=[*usual.ignore_dirs, *_BUILD_FOLDERS],
        ignore_entity_patterns=[*usual.ignore_entity_patterns, *_LOG_FILES],
    )

    def is_source(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        # Judged below the watched folder, which may itself lie in one that is called `target`.
        below = [path.relative_to(root) for root in roots if path.is_relative_to(root)]
        ours = any(path.is_relative_to(folder) for folder in reports)
        return not (ours or path.is_dir()) and any(wanted(change, str(it)) for it in below)

    def watch() -> None:
        for _ in watchfiles.watch(*roots, watch_filter=is_source, stop_event=done):
            on_change()

    done = threading.Event()
    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    cleanup.callback(thread.join)
    cleanup.callback(done.set)
