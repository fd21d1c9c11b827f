"""Work that a thread does again and again, until a clean-up ends it."""

import threading
from collections.abc import Callable
from contextlib import ExitStack


def repeat(cleanup: ExitStack, seconds: float, work: Callable[[], None]) -> None:
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(seconds):
            work()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    cleanup.callback(thread.join)
    cleanup.callback(stop.set)
