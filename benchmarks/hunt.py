"""The figures of the hunt and the observatory. With no option, they take about 50 minutes."""

import argparse
import hashlib
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import get_context
from urllib.parse import urlencode

import psutil

from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.hunt.customers import CYCLE
from ledgerline_support.hunt.draw import draw
from ledgerline_support.observatory.schema import COLUMNS
from tests.hunt.running import fetch, hunt
from tests.hunt.solver import solve
from tests.hunt.table import Table, first_draw

from .timing import HEAD, row

PARTS = ("start", "views", "memory", "seeds")
PAYMENTS = {"name": "gateway", "operation": "POST /api/transactions"}


def views_of(trace_id):
    return {
        "the map": ("/", {}),
        "ledger": ("/service", {"name": "ledger"}),
        "payments": ("/service", PAYMENTS),
        "a trace": ("/trace", {"id": trace_id}),
        "the metrics": ("/metrics", {"name": "process_resident_memory_bytes"}),
        "a histogram": (
            "/metrics",
            {"name": "http_server_request_duration_seconds", "service": "gateway"},
        ),
        "the logs": ("/logs", {}),
        "a search that finds nothing": ("/logs", {"text": "zebra"}),
        "SQL": ("/sql", {}),
    }


def time_to_complaint(repeats):
    seconds = []
    for seed in range(1, repeats + 1):
        started = time.monotonic()
        with ExitStack() as cleanup:
            hunt(cleanup, draw(seed, 1))
            seconds.append(time.monotonic() - started)
    figure = f"{statistics.median(seconds):.1f} s; the slowest took {max(seconds):.1f} s"
    row(f"`ledgerline hunt` to the complaint, median of {repeats}", figure)


def backfill(table, spans):
    """Stores copies of the baseline's telemetry, with new ids, as if the stack had run for long."""
    observatory, copies = table.observatory, {}
    with observatory.reading() as reader:
        for name, columns in COLUMNS.items():
            chosen = ", ".join(columns).replace("time", "epoch_us(time) AS time")
            copies[name] = reader.rows(f"SELECT {chosen} FROM {name} WHERE period = 'before'")
    repeats = -(-spans // len(copies["spans"]))
    for back in range(repeats, 0, -1):
        for name, rows in copies.items():
            observatory.store.add(name, (copied(it, back) for it in rows))
        if back % 10 == 1:
            observatory.store.flush()


def copied(original, cycles_back):
    copy = original | {"time": original["time"] - int(cycles_back * CYCLE * 1e6)}
    for name in ("trace_id", "span_id", "parent_id"):
        if old := original.get(name):
            copy[name] = hashlib.sha1(f"{old}{cycles_back}".encode()).hexdigest()[: len(old)]
    return copy


def time_views(spans):
    """While the round's traffic goes on."""
    with ExitStack() as cleanup:
        table = Table(cleanup)
        table.begin(first_draw("lock_contention"))
        backfill(table, spans)
        with table.observatory.reading() as reader:
            [stored] = reader.rows("SELECT count(*) AS spans, max(trace_id) AS id FROM spans")
        row("spans stored", f"{stored['spans']:,}")
        table.observatory.chosen_periods = None
        for view, (path, words) in views_of(stored["id"]).items():
            figures = []
            for seconds in (60, 900):
                url, took = f"{table.url}{path}?{urlencode(words | {'last': seconds})}", []
                for _ in range(5):
                    started = time.monotonic()
                    fetch(url)
                    took.append(time.monotonic() - started)
                figures.append(f"{statistics.median(took) * 1000:.0f} ms")
            row(f"{view}, comparing periods of 1 min and of 15 min", " and ".join(figures))
        row("MiB of the stack and the observatory then", mebibytes(psutil.Process()))


def part_of(process, command):
    words = " ".join(process.cmdline())
    if process == command or "query_process" in words:
        return "observatory"
    return next((it for it in ("postgres", "redis") if it in process.name()), "services")


def mebibytes(command):
    """The proportional set sizes of a command and of all that it started."""
    sizes = Counter()
    for process in [command, *command.children(True)]:
        with suppress(psutil.NoSuchProcess):
            sizes[part_of(process, command)] += process.memory_full_info().pss / 2**20
    parts = ", ".join(f"{part} {size:.0f}" for part, size in sorted(sizes.items()))
    return f"{sizes.total():.0f} ({parts})"


def watch_memory(minutes):
    """In a round whose fault is a leak, with every view opened each minute."""
    with ExitStack() as cleanup:
        running = hunt(cleanup, first_draw("unbounded_cache"))
        started, url = time.monotonic(), running.url
        command = psutil.Process(running.process.pid)
        for minute in range(1, minutes + 1):
            time.sleep(max(started + minute * 60 - time.monotonic(), 0))
            at_rest = mebibytes(command)
            for path, words in views_of("").values():
                fetch(f"{url}{path}?{urlencode(words)}" if path != "/trace" else url)
            if minute % 5 == 0:
                figures = f"{at_rest} and {mebibytes(command)}"
                row(f"MiB after {minute} min, before and after the views", figures)


def play(seeds, force):
    """Each seed's outcome, at the levels in turn. The rounds share a stack and its baseline."""
    with ExitStack() as cleanup:
        try:
            table = Table(cleanup, force, cycles=2)
        except Inconclusive as void:
            print(f"Seeds {seeds} are void: {void}", flush=True)
            return ["void"] * len(seeds)
        return [outcome(table, draw(seed, 1 + seed % 3)) for seed in seeds]


def outcome(table, drawn):
    try:
        game = table.begin(drawn)
    except Inconclusive:
        verdict, found = "void", []
    else:
        found = solve(table.url)
        right = all(game.answer(**it).right for it in found) and game.debriefs
        verdict = "wrong" if not right else "right" if game.score == 100 else "right, weak trace"
    if verdict != "right":
        faults = [(it.cause.name, it.parameters) for it in drawn.faults]
        print(f"Seed {drawn.seed}, level {drawn.level}: {verdict}. {faults} {found}", flush=True)
    return verdict


def play_seeds(first, number, per_stack, jobs, force):
    seeds = list(range(first, first + number))
    shares = [seeds[at : at + per_stack] for at in range(0, number, per_stack)]
    with ProcessPoolExecutor(jobs, get_context("spawn")) as processes:
        played = (processes.map if jobs > 1 else map)(partial(play, force=force), shares)
        outcomes = Counter(it for share in played for it in share)
    right = outcomes["right"] + outcomes["right, weak trace"]
    row(f"rounds that the solver got right, of {number}", str(right))
    row("of those, with a trace that was not evidence", str(outcomes["right, weak trace"]))
    row(f"void rounds, of {number}, on {len(shares)} baselines", str(outcomes["void"]))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hunt", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--repeats", type=int, default=3, help="starts to time")
    parser.add_argument("--spans", type=int, default=1_000_000)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--per-stack", type=int, default=10, help="rounds that share a baseline")
    parser.add_argument("--jobs", type=int, default=1, help="stacks that play side by side")
    parser.add_argument("--force", action="store_true", help="as for `ledgerline hunt`")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()!r}")
    parts = asked.parts or PARTS
    print(HEAD)
    if "start" in parts:
        time_to_complaint(asked.repeats)
    if "views" in parts:
        time_views(asked.spans)
    if "memory" in parts:
        watch_memory(asked.minutes)
    if "seeds" in parts:
        play_seeds(asked.first_seed, asked.seeds, asked.per_stack, asked.jobs, asked.force)


if __name__ == "__main__":
    main()
