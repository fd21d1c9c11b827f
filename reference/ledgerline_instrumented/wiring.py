"""Puts the instrumented parts in the place of the plain ones."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from ledgerline_contracts import Service

PartT = TypeVar("PartT")

_IN_EVERY_SERVICE = ["logs", "requests_in", "redis_calls", "process"]
_FURTHER: dict[Service, list[str]] = {
    "gateway": ["requests_out"],
    "ledger": ["requests_out", "postgres", "outbox"],
    "risk": [],
    "sanctions": ["postgres"],
    "fx": ["postgres"],
    "insights": ["postgres", "consumer"],
    "notifier": ["postgres", "consumer"],
}


def instrument(service: Service) -> None:
    """Imports the modules that this service needs. Their `@replaces` lines do the rest."""
    from .traces import start_tracing

    start_tracing(service)
    for name in _IN_EVERY_SERVICE + _FURTHER[service]:
        import_module(f".{name}", __package__)


def replaces(plain: Any) -> Callable[[PartT], PartT]:
    """From now on the reference uses the decorated class or function wherever it names `plain`.

    This keeps the plain reference free of telemetry. In your own code, edit `plain` itself.
    """

    name = plain.__name__

    def substitute(instrumented: PartT) -> PartT:
        for path, module in list(sys.modules.items()):
            if path.startswith("ledgerline_reference.") and vars(module).get(name) is plain:
                setattr(module, name, instrumented)
        return instrumented

    return substitute
