"""Receives a stack's telemetry, keeps it, and compares two periods of it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack

from ledgerline_contracts import Service
from ledgerline_support.common.repeating import repeat
from ledgerline_support.evidence.telemetry.collector import Collector
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.guardian import Guardian

from .intake import Intake
from .periods import Periods, latest_two
from .query_process import QueryProcess
from .store import Censor, Reader, Store

STANDARD_PORTS = (4318, 4317)
# Batches twice a second are soon enough for a person, and cost the services far less.
EXPORT_SECONDS = 0.5
_METRIC_SECONDS = 1
# How long the services' output stays in memory at least. A hunt looks back over a few cycles.
_OUTPUT_SECONDS = 30


class Observatory:
    """Make one, give `exports` to `Launch`, open the stack, then `watch` it."""

    def __init__(
        self, cleanup: ExitStack, forward: Iterable[str] = (), censor: Censor | None = None
    ) -> None:
        folder = cleanup.enter_context(Guardian()).folder()
        self.store = cleanup.enter_context(Store(folder, censor))
        self.queries = cleanup.enter_context(QueryProcess(self.store))
        self._intake = Intake(self.store)
        self.collector = Collector(
            cleanup,
            sink=self._intake.take,
            forward=forward,
            name_services=True,
            metric_seconds=_METRIC_SECONDS,
        )
        # Whoever knows which periods matter may set this. The user then has no choice of length.
        self.chosen_periods: Callable[[], Periods] | None = None
        self.stack: Stack | None = None

    def exports(self, service: Service, host: str) -> dict[str, str]:
        delays = ("OTEL_BSP_SCHEDULE_DELAY", "OTEL_BLRP_SCHEDULE_DELAY")
        milliseconds = f"{EXPORT_SECONDS * 1000:.0f}"
        return self.collector.exports(service, host) | dict.fromkeys(delays, milliseconds)

    def watch(self, stack: Stack) -> None:
        self.stack = stack
        self._intake.passwords = stack.addresses.passwords()
        self.collector.watch(stack)
        positions = {part.log: 0 for part in stack.parts.values()}

        def forget_stored_output() -> None:
            for log, position in positions.items():
                log.forget(before=position)
                positions[log] = log.position

        repeat(stack.cleanup, _OUTPUT_SECONDS, forget_stored_output)

    def listen(self, host: str, ports: Iterable[int]) -> None:
        """For services that were running before the observatory, and so chose its port."""
        self._intake.trust_names = True
        for port in ports:
            self.collector.receiver.listen("gateway", host, port)

    def periods(self, length: float | None = None) -> Periods:
        chosen = self.chosen_periods and self.chosen_periods()
        return chosen or latest_two(self.store.extent(), length)

    def reading(self, length: float | None = None) -> AbstractContextManager[Reader]:
        return self.store.reading(self.periods(length))

    def problems(self) -> list[str]:
        """Why some telemetry is missing."""
        refusals = self.collector.receiver.refusals.copy()
        found = [f"An export of {name} was refused: {why}." for name, why in refusals.items()]
        if self.store.lost:
            found.append(f"{self.store.lost:,} records could not be stored.")
        return found
