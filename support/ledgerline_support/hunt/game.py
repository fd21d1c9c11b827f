"""Hints, answers and the score of one round. The prompt, the page and the commands share it."""

import threading
from typing import NamedTuple

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.observatory.observatory import Observatory
from ledgerline_support.observatory.views.waterfall import full_trace_id

from .debrief import Debrief, best_evidence, debrief
from .draw import Draw, Fault
from .faults import CAUSES, NOTHING

FOR_CAUSES, FOR_EVIDENCE, WRONG_ANSWER = 80, 20, 20
HINT_COSTS = (10, 15, 25)


class Reply(NamedTuple):
    text: str
    # None unless it answers an answer.
    right: bool | None = None


class Game:
    def __init__(self, draw: Draw, observatory: Observatory, onset: float) -> None:
        self.draw = draw
        self._observatory = observatory
        self._onset = onset
        self._unsolved = list(draw.faults)
        self._hints_about = {fault.cause.name: 0 for fault in draw.faults}
        self._lock = threading.Lock()
        self.hints: list[str] = []
        self.found: list[str] = []
        # Each reason for points, won or lost.
        self.points: list[tuple[str, int]] = []
        self.replies: list[Reply] = []
        # Filled in when the round is over.
        self.debriefs: list[Debrief] = []

    @property
    def score(self) -> int:
        return max(sum(points for _, points in self.points), 0)

    @property
    def next_hint_cost(self) -> int | None:
        taken = [self._hints_about[fault.cause.name] for fault in self._unsolved[:1]]
        return next((HINT_COSTS[it] for it in taken if it < len(HINT_COSTS)), None)

    def hint(self) -> Reply:
        with self._lock:
            if self.debriefs:
                return self._reply("The round is over.")
            if not (cost := self.next_hint_cost):
                return self._reply("\n".join(["There are no more hints. You had:", *self.hints]))
            cause = self._unsolved[0].cause
            where = (
                f"The fault is in {cause.service}." if cause.service else "No service stands out."
            )
            self.hints.append((cause.signal, where, cause.mechanism)[self._hints_about[cause.name]])
            self._hints_about[cause.name] += 1
            self.points.append(("A hint", -cost))
            return self._reply(f"Hint, for {cost} points: {self.hints[-1]}")

    def answer(self, service: str, cause: str, trace: str = "") -> Reply:
        """An answer that cannot be understood is refused, and costs nothing."""
        service, cause = _understood(service, cause)
        with self._lock, self._observatory.reading() as reader:
            trace_id = full_trace_id(reader, trace) if trace.strip() else ""
            said = f"{cause} in {service}" if service else "that nothing is wrong"
            fault = next((it for it in self.draw.faults if _is(it, service, cause)), None)
            if self.debriefs or (fault and fault not in self._unsolved):
                verdict = "right" if fault else "wrong"
                return self._reply(f"That is {verdict}, but no longer counts.", bool(fault))
            if not fault:
                self.points.append((f"A wrong answer: {said}", -WRONG_ANSWER))
                return self._reply(
                    f"Wrong: it is not {said}. That costs {WRONG_ANSWER} points.", False
                )
            shows = (
                trace_id
                and fault.cause.measure
                and best_evidence(reader, fault, self._onset, trace_id)
            )
            return self._solve(fault, said, trace_id, bool(shows))

    def reveal(self) -> Reply:
        with self._lock:
            return self._reply(self._finish())

    def _solve(self, fault: Fault, said: str, trace_id: str, shows: bool) -> Reply:
        self._unsolved.remove(fault)
        self.found.append(said)
        share = len(self.draw.faults)
        self.points.append((f"The right answer: {said}", FOR_CAUSES // share))
        if not fault.cause.measure:
            evidence = "This answer needs no trace."
        elif shows:
            evidence = "Your trace shows it."
        else:
            evidence = "Your trace does not show it." if trace_id else "You gave no trace."
        won = shows or not fault.cause.measure
        self.points.append((evidence.rstrip("."), FOR_EVIDENCE // share if won else 0))
        rest = " One more fault is on." if self._unsolved else f"\n\n{self._finish()}"
        return self._reply(f"Right: {said.removeprefix('that ')}. {evidence}{rest}", True)

    def _finish(self) -> str:
        if not self.debriefs:
            with self._observatory.reading() as reader:
                self.debriefs = [debrief(reader, it, self._onset) for it in self.draw.faults]
        again = f"ledgerline hunt --seed {self.draw.seed} --level {self.draw.level}"
        score = f"Score: {self.score} of 100. To play this round again: {again}"
        return "\n\n".join([*map(str, self.debriefs), score])

    def _reply(self, text: str, right: bool | None = None) -> Reply:
        self.replies.append(Reply(text, right))
        return self.replies[-1]


def _understood(service: str, cause: str) -> tuple[str, str]:
    service, cause = service.strip().lower(), cause.strip().lower().replace("-", "_")
    if cause in (NOTHING, "none", "clean"):
        return "", NOTHING
    if not cause:
        raise CannotRun(f"Name a cause. Choose from: {', '.join(CAUSES)}.")
    if cause not in CAUSES:
        raise unknown("cause", cause[:60], CAUSES)
    if not service:
        raise CannotRun(f"Name the service that has the fault: {', '.join(SERVICES)}.")
    if service not in SERVICES:
        raise unknown("service", service[:60], SERVICES)
    return service, cause


def _is(fault: Fault, service: str, cause: str) -> bool:
    return (fault.cause.service or "", fault.cause.name) == (service, cause)
