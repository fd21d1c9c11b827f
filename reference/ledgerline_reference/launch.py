"""The command line."""

import argparse
import gc
import sys
from collections.abc import Callable

from ledgerline_contracts import SERVICES, Service


def launch(package: str, prepare: Callable[[Service], None] | None = None) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {package}")
    parser.add_argument("name", choices=[*SERVICES, "seed"])
    name = parser.parse_args().name

    if name == "seed":
        from .seed import main

        main()
        return
    # Importing makes no garbage, and looking for some would take a tenth of the start.
    gc.disable()
    _import_redis_alone()
    from .common.server import serve

    if prepare:
        prepare(name)
    serve(name)


def _import_redis_alone() -> None:
    """redis-py loads OpenTelemetry's SDK if it can, for metrics that are off. That takes another
    tenth of the start, and the suite starts services dozens of times in a run.
    """
    if "opentelemetry" not in sys.modules:
        sys.modules["opentelemetry"] = None  # type: ignore[assignment]
        import redis  # noqa: F401

        del sys.modules["opentelemetry"]
