"""Whether some metric counts requests by route and status, whatever its names are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPMethod
from uuid import uuid4

from ledgerline_contracts import SERVICES, Service, operations
from ledgerline_support.common.errors import unknown
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.telemetry.conventions import text
from ledgerline_support.evidence.telemetry.recording import Recording, rises
from ledgerline_support.evidence.telemetry.records import Point
from ledgerline_support.oracle.bank import Bank

from .visits import counted

_CALLS = {f"{it.method} {it.path}": it for it in operations.operations_of("gateway")}
# What the suite and Docker ask meanwhile.
_NOT_OURS = ("health", "metrics", "chaos")


@dataclass(frozen=True)
class Row:
    times: int
    call: str
    status: int
    # The services behind the gateway that answer it too. They give a payment's checks 200.
    behind: Sequence[str]

    def status_at(self, service: Service) -> int | None:
        if service != "gateway" and service not in self.behind:
            return None
        return 200 if service in ("sanctions", "risk", "fx") else self.status


def miscounting(recording: Recording, bank: Bank, rows: Sequence[Row]) -> Figure:
    # With no deposit, so that nothing that is counted below has just happened.
    account = bank.open(balance=0)
    before = recording.settled_metrics()
    for row in rows:
        if row.call not in _CALLS:
            raise unknown("call", row.call, _CALLS)
        for _ in range(row.times):
            if _CALLS[row.call] is operations.PAY:
                bank.book(bank.deposit(account, 100) | {"currency": "USD"})
            elif row.status == 404:
                bank.api.call(_CALLS[row.call], id=uuid4()).expect("not_found")
            else:
                bank.api.get(_CALLS[row.call], id=account.id)

    def faults() -> list[str]:
        after, found = recording.metrics(), []
        for service in SERVICES:
            wanted = [
                (it.call, status, it.times) for it in rows if (status := it.status_at(service))
            ]
            risen = [it for it in rises(before[service], after[service]) if _tally(it) > 0]
            if not after[service]:
                found.append(recording.advice_on_silence(service, "metrics"))
            elif wanted and not counts_them(risen, wanted):
                asked = ", ".join(f"{times} times {status}" for _, status, times in wanted)
                found.append(f"{service} answered {asked}, but {_what_rose(risen)}")
        return found

    return counted(
        recording.once_none(faults),
        "the metric for requests that are served. Count each once, in a counter or a histogram, "
        "with one label for the route's template and one for the status, refusals included",
        waited=True,
    )


def counts_them(risen: Iterable[Point], wanted: Sequence[tuple[str, int, int]]) -> bool:
    """Whether one metric has two labels by which its rises are the wanted calls' numbers."""
    metrics: dict[tuple[str, str], list[Point]] = defaultdict(list)
    for point in filter(is_about_serving, risen):
        metrics[point.origin, point.name].append(point)
    for points in metrics.values():
        labels = {label for point in points for label in point.labels}
        for route, status in ((a, b) for a in labels for b in labels if a != b):
            table: Counter[tuple[str, str]] = Counter()
            for point in points:
                key = text(point.labels.get(route)), text(point.labels.get(status)).lower()
                table[key] += round(_tally(point))
            if _matches(table, wanted):
                return True
    return False


def _matches(table: Mapping[tuple[str, str], int], wanted: Sequence[tuple[str, int, int]]) -> bool:
    """The calls' numbers all differ, so each tells which label value stands for its route."""
    routes: dict[str, set[str]] = {}
    for call, status, times in wanted:
        fitting = {
            route
            for (route, answered), count in table.items()
            if count == times and answered in (str(status), f"{status // 100}xx")
            if route and route.upper() not in HTTPMethod.__members__
            if not any(word in route.lower() for word in _NOT_OURS)
        }
        routes[call] = routes.get(call, fitting) & fitting
    return all(routes.values())


def is_about_serving(point: Point) -> bool:
    """The calls that a service makes can have the same numbers as those that it serves."""
    return "client" not in point.name.lower()


def _tally(point: Point) -> float:
    return point.value if point.kind == "counter" else point.count


def _what_rose(risen: Iterable[Point]) -> str:
    whole = [it for it in risen if _tally(it) % 1 == 0 and is_about_serving(it)]
    ours = [it for it in whole if not any(word in str(it.labels) for word in _NOT_OURS)]
    shown = [f"{series_name(it)} by {_tally(it):g}" for it in ours[:3]]
    return f"what rose was {'; '.join(shown)}" if shown else "no count rose"


def series_name(point: Point) -> str:
    labels = ",".join(f"{name}={text(value)}" for name, value in point.labels.items())
    return shorten(f"{point.name}{{{labels}}}" if labels else point.name, 170)
