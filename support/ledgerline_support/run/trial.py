"""One scenario, from its first step to its verdict."""

import json
import re
import time
import traceback
from collections.abc import Callable, Iterable

from ledgerline_contracts import deadlines, preset
from ledgerline_support.common.errors import CannotRun, Failure, Inconclusive, Skipped
from ledgerline_support.common.host import excuse, is_overloaded
from ledgerline_support.common.rules import cited, rule_texts
from ledgerline_support.common.text import shorten
from ledgerline_support.stack.connections import DENIALS, STORE_ERRORS
from ledgerline_support.stack.parts import Part
from ledgerline_support.stack.starvation import starvation

from .results import Diagnosis, ScenarioResult, Verdict
from .scene import Scene
from .selection import Scenario, goal_of, id_of, name_of
from .soundness import Baseline

_ALARMING = re.compile("error|exception|panic|fatal|traceback|warn", re.IGNORECASE)
# The longest that the other lanes are taken to hold up a call, in seconds.
_NEIGHBOURS_DELAY = 1


def could_be_starved(failure: Failure) -> bool:
    """Whether too small a share of the CPU explains it."""
    if failure.margin is None:
        return False
    # Requests that come faster than they are served queue up, and then no delay is too long.
    return failure.margin < _NEIGHBOURS_DELAY or failure.under_load or is_overloaded()


def excuse_for(failure: Failure, stall: float, after_load: bool, parts: Iterable[Part] = ()) -> str:
    if failure.margin is None:
        return ""
    # The answers to a load are mostly looked at once it has ended.
    queued = failure.under_load or (after_load and failure.margin < _NEIGHBOURS_DELAY)
    return excuse(stall, failure.margin, queued) or (starvation(parts) if queued else "")


class Trial:
    def __init__(
        self, scenario: Scenario, scene: Scene, baseline: Baseline, obstacle: Failure | None
    ) -> None:
        self.scene = scene
        self._scenario = scenario
        self._baseline = baseline
        # What an earlier scenario showed, and this one could not get past either.
        self.obstacle = obstacle
        self.left_damage = False
        self._error: Exception | None = None
        self._started = time.monotonic()
        self._log_starts = {name: part.log.position for name, part in scene.stack.parts.items()}
        self._steps_begun = 0
        self._verdict: Verdict = "pass"
        self._diagnosis: Diagnosis | None = None

    def take_step(self, action: Callable[[], None]) -> None:
        step = list(self._scenario.all_steps)[self._steps_begun]
        self._steps_begun += 1
        try:
            if self.obstacle:
                raise self.obstacle
            action()
        except Exception as error:
            self._record(error, f"{step.keyword} {step.name}", step.step_type == "given")
            raise

    def conclude(self, repeat_command: str) -> ScenarioResult:
        """Puts the stack back as it was, and gives the verdict."""
        if not self._diagnosis and self._steps_begun < len(list(self._scenario.all_steps)):
            self._record(RuntimeError("a step has no definition"), "", in_setup=False)
        for chore in (self.scene.cleanup.close, self.scene.faults.restore, self._inspect):
            try:
                chore()
            except Exception as error:
                self.left_damage = True
                if self._verdict in ("pass", "skipped"):
                    self._record(error, "After the last step", in_setup=False)
        if self._diagnosis and self._verdict != "skipped":
            self._diagnosis.repeat = self.scene.stack.safe(repeat_command)
        return ScenarioResult(
            id=id_of(self._scenario),
            name=name_of(self._scenario),
            goal=goal_of(self._scenario),
            tags=sorted(f"@{tag}" for tag in self._scenario.effective_tags),
            verdict=self._verdict,
            seconds=round(time.monotonic() - self._started, 3),
            evidence=[self.scene.stack.safe(line) for line in self.scene.notes.evidence],
            plots=self.scene.notes.plots,
            diagnosis=self._diagnosis,
        )

    def could_be_disturbed(self, crowded: bool) -> bool:
        """Whether other copies of the stack could have caused the miss."""
        error = self._error
        if self._verdict == "inconclusive" or error is self.obstacle:
            return True
        if not isinstance(error, Failure):
            return False
        # A service that gave up at its start may have met its twin at a port or a file.
        early = time.monotonic() - self._started < deadlines.START
        met_its_twin = early and isinstance(error.__context__, CannotRun)
        return met_its_twin or (crowded and could_be_starved(error))

    def _inspect(self) -> None:
        if self.obstacle:
            return
        try:
            self._baseline.require_same_processes(self.scene.faults.restarted)
        finally:
            # After a miss the stack is renewed, so there is no more to learn from waiting.
            if self._verdict in ("pass", "skipped"):
                self.scene.chaos.reset()
            elif self.scene.chaos.last_sent is not None:
                self.scene.chaos.put(preset("clean").model_dump())
        if self._verdict == "pass":
            self._baseline.require_invariants()

    def _record(self, error: Exception, step: str, in_setup: bool) -> None:
        safe = self.scene.stack.safe
        self._error = error
        self._verdict, message = self._judge(error)
        self._diagnosis = Diagnosis(safe(shorten(message, 4000)), step, in_setup)
        if self._verdict == "skipped" or error is self.obstacle:
            return
        texts = rule_texts()
        rules = cited(self._scenario.effective_tags)
        self._diagnosis.rules = {rule: texts[rule] for rule in rules if rule in texts}
        if isinstance(error, Failure) and error.exchange:
            self._diagnosis.exchanges = [safe(error.exchange)]
        elif last := self.scene.api.last_write_or_error:
            self._diagnosis.exchanges = [safe(f"# The last call that wrote or failed\n{last}")]
        if (sent := self.scene.chaos.last_sent) is not None:
            self._diagnosis.flags = safe(
                shorten(sent.decode() if isinstance(sent, bytes) else json.dumps(sent), 600)
            )
        self._diagnosis.logs = {
            name: [safe(line) for line in tail] for name, tail in self._log_tails(message).items()
        }

    def _judge(self, error: Exception) -> tuple[Verdict, str]:
        if isinstance(error, Skipped):
            return "skipped", str(error)
        if isinstance(error, Inconclusive | CannotRun):
            return "inconclusive", str(error)
        for variable, denial in DENIALS.items():
            if isinstance(error, denial):
                return "skipped", f"This needs more rights for {variable}'s user: {error}"
        if isinstance(error, STORE_ERRORS):
            expected = "Postgres and Redis hold what the contract describes, and answer"
            return "fail", str(Failure(expected, str(error).strip(), "`ledgerline export sql`"))
        if not isinstance(error, Failure):
            trace = "".join(traceback.format_exception(error, limit=-4))
            return "inconclusive", f"The suite itself went wrong; please report this.\n{trace}"
        stack = self.scene.stack
        stall = stack.host.worst_stall(self._started)
        after_load = stack.http.load_ended > self._started
        if reason := excuse_for(error, stall, after_load, stack.parts.values()):
            return "inconclusive", f"{reason}, enough to cause:\n{error}"
        return "fail", str(error)

    def _log_tails(self, message: str) -> dict[str, list[str]]:
        """Of each part that the message names or that logged trouble during the scenario."""
        tails = {}
        for name, part in self.scene.stack.parts.items():
            lines = part.log.tail(200, self._log_starts[name])
            if "healthz" not in message:
                lines = [line for line in lines if "healthz" not in line]
            named = re.search(rf"\b{name}\b", message, re.IGNORECASE)
            if lines and (named or any(map(_ALARMING.search, lines))):
                tails[name] = lines[-12:]
        return tails
