"""Whether ids and paths find their way into labels and span names."""

import secrets
from collections import Counter
from uuid import uuid4

from ledgerline_contracts import SERVICES, Service, deadlines, operations
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.evidence.telemetry.recording import Recording, Series
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.consumer_check import await_drained

from .counts import series_name
from .tree import describe
from .visits import counted, fence

_AT_ONCE = 5
_READS = (operations.GET_ACCOUNT, operations.INSIGHTS, operations.NOTIFICATIONS)
# The label of the one series into which an SDK puts all that is beyond its limit.
_OVERFLOW = ("otel.metric.overflow", "otel_metric_overflow")


def _use(recording: Recording, bank: Bank, count: int) -> set[str]:
    """Returns the ids and words that were new."""
    stack, words = recording.stack, set()
    for start in range(0, count, _AT_ONCE):
        accounts = bank.open_many(min(_AT_ONCE, count - start), balance=0)
        # Letters alone, since a library may fold what looks like a number or a UUID.
        new = ["".join(secrets.choice("ghkmnpqrstvwxz") for _ in range(12)) for _ in accounts]
        deposits = [
            bank.deposit(it, 100) | {"merchant_name": word}
            for it, word in zip(accounts, new, strict=True)
        ]
        bookings = bank.book_all(deposits)
        headers = {"traceparent": f"00-{uuid4().hex}-{secrets.token_hex(8)}-01"}
        reads = [
            bank.api.send(read, id=it.id, headers=headers) for it in accounts for read in _READS
        ]
        urls = [f"{stack.addresses.urls[service]}/{word}" for word in new for service in SERVICES]
        for future in [
            stack.http.submit(Exchange("GET", url, headers), deadlines.ANSWER) for url in urls
        ]:
            future.result()
        for pending in reads:
            pending.answer().require_success()
        words |= {*new, *(str(it.id) for it in accounts), *(str(it.id) for it in bookings)}
    await_drained(stack.stores)
    return words


def after_new_names(recording: Recording, bank: Bank, count: int) -> Figures:
    before: dict[Service, Series] = {}
    if "metrics" in recording.signals:
        # A route's first request rightly adds its series.
        _use(recording, bank, 1)
        before = recording.settled_metrics()
    words = _use(recording, bank, count)

    def new_series() -> Figure:
        after = recording.settled_metrics()
        if not all(after.values()):
            fence(recording, ["metrics"])
            after = recording.metrics()
        new = {it: [p for key, p in after[it].items() if key not in before[it]] for it in SERVICES}
        for service in SERVICES:
            # Once it is full no series is new, and each new name counts as one.
            full = [p for p in after[service].values() if p.labels.keys() & set(_OVERFLOW)]
            new[service] += full[:1] * count
        worst = max(SERVICES, key=lambda service: len(new[service]))
        commonest = Counter(point.name for point in new[worst]).most_common(1)
        examples = [series_name(it) for it in new[worst] if it.name == commonest[0][0]]
        return Figure(
            len(new[worst]),
            f"in {worst}, such as" + "".join(f"\n  {it}" for it in examples[:3]),
            "the labels. Use the route's template, never the path, and one fixed value for all "
            "paths that match no route. Ids and names belong on spans and in log records",
        )

    def telling_names() -> Figure:
        fence(recording, ["traces"])
        spans = {it.name: it for it in recording.spans()}.values()
        return counted(
            [describe(it) for it in spans if any(word in it.name for word in words)],
            "the spans' names. Use the method and the route's template, and the method alone for "
            "a path that matches no route. The path belongs in the attribute url.path",
        )

    return Figures(
        {
            "largest number of new series in a service": new_series,
            "number of span names with an id, a merchant or a path in them": telling_names,
        }
    )
