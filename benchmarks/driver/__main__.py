"""Prints the load driver's measurements as Markdown. All parts take about seven minutes."""

import argparse
import os
import sys
from functools import partial

from benchmarks.driver.delay import delaying_server
from benchmarks.driver.nginx import nginx
from benchmarks.driver.rate import cpu_per_request, highest_rates
from benchmarks.driver.tools import WARMUP, is_installed, run_k6, run_locust, run_ours
from ledgerline_support.common.stats import percentile

# The rivals' settings are the best of those tried: 25 to 2,048 users, and GOGC from 100 to off.
BEST_K6 = "k6, garbage collector off"
RIVALS = {
    "k6": {
        BEST_K6: partial(run_k6, users=400, GOGC="off", GOMEMLIMIT="3GiB"),
        "k6, default collector": partial(run_k6, users=200),
    },
    "locust": {"Locust, FastHttpUser": partial(run_locust, users=100)},
}
DELAYS = {
    "20 ms": [0.02],
    "100 ms": [0.1],
    "90% 50 ms, 8% 100 ms, 2% 400 ms": [0.05] * 45 + [0.1] * 4 + [0.4],
}


def rate():
    tools = {"Ledgerline driver": run_ours}
    for program, runs in RIVALS.items():
        if is_installed(program):
            tools |= runs
    yield "Tool", "Rate held, under 1% late or dropped", "Rate held, ignoring lateness"
    for name, run in tools.items():
        yield name, *(f"{held:,}/s" for held in highest_rates(name, run))


def beside_k6():
    if not is_installed("k6"):
        raise SystemExit(2)
    return {"Ledgerline driver": run_ours, BEST_K6: RIVALS["k6"][BEST_K6]}


def ratio():
    """The short form of `rate`, which takes under three minutes."""
    held = {name: next(highest_rates(name, run)) for name, run in beside_k6().items()}
    yield "Tool", "Rate held, under 1% late or dropped", "Ratio to k6"
    for name, its_rate in held.items():
        yield (
            name,
            f"{its_rate:,}/s",
            f"{its_rate / held[BEST_K6]:.1f}" if held[BEST_K6] else "none",
        )


def cpu():
    yield "Tool", "CPU time a request, at 10,000/s"
    for name, run in beside_k6().items():
        yield name, f"{cpu_per_request(run, 10_000) * 1e6:.0f} µs"


def accuracy():
    yield "Injected delay, at 100/s", "p50 (error)", "p95 (error)", "p99 (error)"
    for name, delays in DELAYS.items():
        with delaying_server(delays) as url:
            measured = run_ours(url, 100, WARMUP + 5)["percentiles"]
        pairs = ((seen, percentile(delays, int(rank))) for rank, seen in measured.items())
        yield name, *(f"{seen * 1000:.1f} ms ({seen / true - 1:+.1%})" for seen, true in pairs)


def footprint():
    yield "Rate", "Requests answered", "Share of one core", "Peak memory"
    for per_second, seconds in ((20, 5), (200, 5), (10_000, 100)):
        with nginx() as (url, _):
            run = run_ours(url, per_second, WARMUP + seconds)
        cost = f"{run['core_share']:.1%}", f"{run['peak_mib']:.0f} MiB"
        yield f"{per_second:,}/s", f"{run['answered']:,}", *cost


def print_table(rows):
    head, *body = rows
    for row in (head, ["---"] * len(head), *body):
        print("|", " | ".join(row), "|")
    print(f"\nLoad average afterwards: {os.getloadavg()[0]:.2f}\n", flush=True)


def main():
    parts = {part.__name__: part for part in (ratio, rate, cpu, accuracy, footprint)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.driver", description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        raise SystemExit("This benchmark pins its processes, and needs Linux with two cores.")
    if not all([is_installed("nginx"), is_installed("taskset")]):
        raise SystemExit(2)
    for name in [only] if only else [name for name in parts if name != "ratio"]:
        print_table(parts[name]())


if __name__ == "__main__":
    main()
