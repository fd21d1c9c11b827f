"""Which scenario each lane judges next."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

FIRST_LANE = 0

# `timing` needs a quiet host. `waits` mostly sleeps, so it disturbs nothing.
Kind = Literal["busy", "timing", "waits"]


@dataclass(frozen=True)
class Job:
    # Its place in a serial run, and so in the reports.
    place: int
    scenario_id: str
    kind: Kind = "busy"
    # What it takes on the reference. The longest go first, so that the lanes end together.
    seconds: float = 0.0
    # Whether it is for the first lane, once no other copy of the stack is left.
    alone: bool = False


class Schedule:
    """Safe to use from a thread for each lane."""

    def __init__(self, jobs: Iterable[Job], lanes: Iterable[int], cores: int) -> None:
        self._lanes = set(lanes)
        self._cores = cores
        self._pending = list(jobs)
        self._running: dict[int, Job] = {}
        self._stopped = False
        self._changed = threading.Condition()
        if self._lanes == {FIRST_LANE}:
            self.narrow()

    def take(self, lane: int) -> Job | None:
        """Waits until the lane may start a job. None means that it has no more to do."""
        with self._changed:
            self._running.pop(lane, None)
            self._changed.notify_all()
            while not self._is_over_for(lane):
                if job := self._choose(lane):
                    self._pending.remove(job)
                    self._running[lane] = job
                    return job
                self._changed.wait()
            return None

    def again_alone(self, job: Job) -> None:
        with self._changed:
            self._pending.append(replace(job, alone=True))

    def narrow(self) -> None:
        """Leaves all that is still to do to the first lane."""
        with self._changed:
            self._pending = [replace(job, alone=True) for job in self._pending]
            self._changed.notify_all()

    def leave(self, lane: int) -> None:
        """Says that a lane's stack is gone. If it was at work, the first lane takes that over."""
        with self._changed:
            if job := self._running.pop(lane, None):
                self.again_alone(job)
            self._lanes.discard(lane)
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _is_over_for(self, lane: int) -> bool:
        if lane != FIRST_LANE:
            return self._stopped or all(job.alone for job in self._pending)
        return self._stopped or not (self._pending or self._running)

    def _choose(self, lane: int) -> Job | None:
        if self._lanes == {lane}:
            return min(self._pending, key=lambda job: job.place)
        busy, timing, waits = (
            max(
                (job for job in self._pending if job.kind == kind and not job.alone),
                key=lambda job: job.seconds,
                default=None,
            )
            for kind in ("busy", "timing", "waits")
        )
        at_work = sum(job.kind == "busy" for job in self._running.values())
        if busy and lane == FIRST_LANE:
            # Long jobs sleep much and short ones hardly, so this keeps the cores in use.
            shared = (job for job in self._pending if job.kind == "busy" and not job.alone)
            return min(shared, key=lambda job: job.seconds)
        if busy:
            return waits if waits and at_work >= self._cores else busy
        if at_work or not timing:
            return waits
        return waits if waits and waits.seconds > timing.seconds else timing
