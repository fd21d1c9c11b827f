"""`python -m ledgerline_reference NAME` runs one service, or the seed."""

import argparse
import gc

from ledgerline_contracts import SERVICES

parser = argparse.ArgumentParser(prog="python -m ledgerline_reference")
parser.add_argument("name", choices=[*SERVICES, "seed"])
name = parser.parse_args().name

if name == "seed":
    from .seed import main

    main()
else:
    # Importing makes no garbage, and looking for some would take a tenth of the start.
    gc.disable()
    from .common.server import serve

    serve(name)
