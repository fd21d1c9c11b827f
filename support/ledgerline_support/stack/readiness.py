"""Waits for parts to start, and says what it is waiting for when that takes long."""

import time
from collections.abc import Callable

from ledgerline_support.client.http import REFUSED
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.common.waiting import wait_until

from .connections import STORE_ERRORS
from .parts import Part, last_words

_SILENT_SECONDS = 5


class NotReady(CannotRun):
    """A part still ran when its time to start was up."""


def await_ready(
    parts: list[Part],
    probe: Callable[[str], None],
    seconds: float,
    announce: Callable[[str], None],
) -> None:
    """Returns once `probe` has passed for each part. Only a part's exit ends the wait early."""
    waiting = list(parts)
    trouble = ""
    speak_at = time.monotonic() + _SILENT_SECONDS
    announced: set[str] = set()

    def all_ready() -> bool:
        nonlocal trouble, speak_at
        # One at a time: asking all of them would take the CPU that they need to start.
        while waiting and not (trouble := _trouble(waiting[0], probe)):
            waiting.pop(0)
            speak_at = time.monotonic() + _SILENT_SECONDS
        for part in waiting:
            if (code := part.exit_code()) is not None:
                raise CannotRun(last_words(part, f"exited with {code}"))
        if waiting and time.monotonic() > speak_at and waiting[0].name not in announced:
            announced.add(waiting[0].name)
            announce(f"Waiting up to {seconds:g} s for {waiting[0].name}: {trouble}.")
        return not waiting

    if not wait_until(all_ready, seconds, longest_pause=0.025):
        raise NotReady(last_words(waiting[0], f"was not ready within {seconds:g} s ({trouble})"))


def _trouble(part: Part, probe: Callable[[str], None]) -> str:
    try:
        probe(part.name)
    except Failure as failure:
        if failure.seen == REFUSED:
            return "nothing listens on its HOST and PORT"
        return f"expected: {failure.expected}; seen: {failure.seen}"
    except STORE_ERRORS as error:
        return str(error).partition("\n")[0]
    return ""
