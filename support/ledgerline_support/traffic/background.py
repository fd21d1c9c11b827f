"""Load that runs beside a scenario, with every exchange kept."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Self

from ledgerline_contracts import deadlines
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Api, Request
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.errors import Failure, Inconclusive, require
from ledgerline_support.common.plots import Timeline, Window
from ledgerline_support.common.text import ms
from ledgerline_support.common.waiting import eventually

from .driver.drive import Call, LoadResult, Reply, drive
from .mix import Planned, as_call

# A driver that was ever this late did not deliver the load, whatever the answers were.
_UNDELIVERED = 1.0
# Some thousands of ordinary answers take a few MiB.
_MOST_KEPT_MIB = 128


@dataclass
class Sample:
    operation: Operation[Any]
    exchange: Exchange
    request: Request
    _answer: Answer[Any] | None = field(default=None, init=False, repr=False)

    @property
    def succeeded(self) -> bool:
        return self.exchange.status == self.operation.status

    def answer(self) -> Answer[Any]:
        self._answer = self._answer or Answer(self.operation, self.exchange)
        return self._answer


class Traffic:
    """Runs in the background from the moment that it is made. Leaving its block stops it."""

    def __init__(
        self, api: Api, plan: Iterator[Planned], rate: float, seconds: float, warmup: float = 0
    ) -> None:
        self._api = api
        self._in_flight: dict[int, tuple[Operation[Any], Request]] = {}
        self._stop = threading.Event()
        self._successes = 0
        self._kept_bytes = 0
        self.samples: list[Sample] = []
        self._result: Future[LoadResult] = Future()

        def run() -> None:
            options: dict[str, Any] = {"rate": rate, "seconds": seconds, "warmup": warmup}
            options |= {"timeout": deadlines.ANSWER, "on_reply": self._record, "stop": self._stop}
            # A server may close an idle connection just as we send on it. No verdict rests on that.
            options["keep_alive"] = 0
            try:
                self._result.set_result(drive(self._calls(plan), **options))
            except Exception as error:
                self._result.set_exception(error)

        # A daemon, unlike an executor's thread, cannot keep an interrupted run from ending.
        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Failure):
            error.under_load = True
        self._stop.set()
        self._thread.join()
        self._api.http.load_ended = time.monotonic()

    def await_successes(self, count: int) -> None:
        """Returns once `count` more requests have succeeded."""
        wanted = self._successes + count

        def enough() -> None:
            last = self.samples[-1].exchange if self.samples else "no answer at all"
            require(self._successes >= wanted, "payments succeed", f"the latest was:\n{last}")

        eventually(enough, deadlines.RECOVERY)

    def stop(self) -> None:
        self._stop.set()
        self.finish()

    def finish(self) -> None:
        """Waits for the last answer. Those that came must be within the contract."""
        self.result = self._result.result()
        for sample in self.samples:
            if sample.exchange.status:
                sample.answer()

    def require_delivered(self) -> None:
        if self.result.dropped or self.result.worst_lateness > _UNDELIVERED:
            raise Inconclusive(
                f"The load was not delivered: {self.result.dropped} arrivals were dropped, and "
                f"one was {ms(self.result.worst_lateness)} late."
            )

    def require_all_answered(self) -> None:
        for sample in self.samples:
            sample.answer()

    def require_no_errors(self) -> None:
        for sample in self.samples:
            sample.answer().require_success()

    def summary(self) -> str:
        result = self.result
        figures = ", ".join(f"p{rank} {ms(result.percentile(rank))}" for rank in (50, 95, 99))
        return f"{result.sent} requests, {figures}; {result.late} late, {result.dropped} dropped"

    def _calls(self, plan: Iterator[Planned]) -> Iterator[Call]:
        for operation, request in plan:
            call = as_call(self._api, operation, request)
            self._in_flight[id(call)] = (operation, request)
            yield call

    def _record(self, call: Call, reply: Reply) -> None:
        self._kept_bytes += len(reply.body) + len(reply.content_type)
        if self._kept_bytes > _MOST_KEPT_MIB << 20:
            raise Inconclusive(f"The answers came to over {_MOST_KEPT_MIB} MiB, too much to keep.")
        operation, request = self._in_flight.pop(id(call))
        exchange = Exchange(
            *(call.method, call.url, call.headers, call.body),
            *(reply.status, {"content-type": reply.content_type}, reply.body, reply.problem),
            *(reply.planned, reply.finished),
        )
        self.samples.append(Sample(operation, exchange, request))
        self._successes += self.samples[-1].succeeded


def timeline(samples: list[Sample], windows: list[Window]) -> Timeline:
    zero = min(sample.exchange.started for sample in samples)
    return Timeline(
        "Latency over time",
        sorted(
            (
                round(it.exchange.started - zero, 3),
                round(it.exchange.seconds * 1e3, 1),
                it.succeeded,
            )
            for it in samples
        ),
        [Window(it.label, round(it.start - zero, 3), round(it.end - zero, 3)) for it in windows],
    )
