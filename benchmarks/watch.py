"""How soon `check --watch` gives a verdict after a change, the service's restart included."""

import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.commands import read_until, start

from .timing import HEAD, row

with tempfile.TemporaryDirectory() as folder:
    risk = f"--service=risk={sys.executable} -m ledgerline_reference risk"
    words = ["check", risk, "--scenario=G1/risk-*", "--verbose", "--watch", folder]
    seconds = []
    with start(*words, cwd=folder) as process:
        try:
            for turn in range(10):
                read_until(process, "Waiting for a change")
                changed = time.monotonic()
                Path(folder, "source").write_text(str(turn))
                read_until(process, "pass G1")
                seconds.append(time.monotonic() - changed)
        finally:
            process.send_signal(signal.SIGINT)
print(HEAD)
row("from a change to the first verdict, median of 10", statistics.median(seconds))
row("the slowest of those", max(seconds))
