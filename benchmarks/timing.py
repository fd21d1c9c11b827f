"""Times a command as its users would."""

import statistics
import time

from tests.commands import ROOT, run

HEAD = "| What | Measured |\n|---|---|"


def timed(*words, repeats=1, **options):
    seconds = []
    for _ in range(repeats):
        started = time.monotonic()
        finished = run(*words, cwd=ROOT, timeout=900, **options)
        seconds.append(time.monotonic() - started)
        assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr
    return statistics.median(seconds)


def row(what, figure):
    print(f"| {what} | {figure if isinstance(figure, str) else f'{figure:.2f} s'} |", flush=True)
