"""The command line."""

import argparse
import gc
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
    from .common.server import serve

    if prepare:
        prepare(name)
    serve(name)
