"""What the metrics have in common."""

from collections.abc import Awaitable, Callable

from prometheus_client import CollectorRegistry, disable_created_metrics

# Each series would otherwise come with a twin that only says when it began.
disable_created_metrics()  # type: ignore[no-untyped-call]

registry = CollectorRegistry()

# Readings that need I/O are taken when somebody asks, and cost nothing otherwise.
before_scrape: list[Callable[[], Awaitable[None]]] = []

# In seconds. They reach past the longest time-out, or the slowest calls would all look alike.
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 10)
