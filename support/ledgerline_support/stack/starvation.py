"""Evidence that other programs leave a stack too little of the CPU.

The load average misses this when those are few but favoured by the scheduler, as containers can be.
"""

import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.host import cores

from .parts import Part

_TRIAL_SECONDS = 0.4
# Of one core. Under a scenario's load, a service can need about this much.
_NEEDED_SHARE = 1 / 3


def starvation(parts: Iterable[Part]) -> str:
    """Spins for a moment, to see what a service would get. Empty if the stack may be the cause."""
    try:
        running = [part.members() for part in parts if part.exit_code() is None]
    except CannotRun:
        return ""
    if not (running and all(running)):
        return ""
    before = _cpu_seconds(process for members in running for process in members)
    started, spent = time.monotonic(), time.process_time()
    while time.monotonic() - started < _TRIAL_SECONDS:
        pass
    share = (time.process_time() - spent) / (time.monotonic() - started)
    used = sum(seconds - before[process] for process, seconds in _cpu_seconds(before).items())
    if share < _NEEDED_SHARE and used / (time.monotonic() - started) < cores() / 2:
        return f"Other programs leave a process {share:.0%} of a core"
    return ""


def _cpu_seconds(processes: Iterable[psutil.Process]) -> dict[psutil.Process, float]:
    """With that of their children that have ended."""
    found = {}
    for process in processes:
        with suppress(psutil.Error):
            found[process] = sum(process.cpu_times()[:4])
    return found
