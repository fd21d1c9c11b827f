"""The highest arrival rate that a tool holds, judged for every tool from nginx's log.

k6 reports drops but not lateness, and Locust neither, so their own counts cannot be compared.
"""

import functools
import resource
import sys

from benchmarks.driver.nginx import nginx
from benchmarks.driver.tools import WARMUP
from ledgerline_support.traffic.driver.drive import LATE_AFTER

SECONDS = 3
ALLOWED_SHARE = 0.01
ATTEMPTS = 2
STEP = 1000
CEILING = 128
# A tool that falls this far short is not tried again at that rate.
HOPELESS_SHARE = 0.3


def late_or_dropped(arrivals, rate):
    """The share of evenly spaced slots that no request of their own reached within LATE_AFTER."""
    start = arrivals[0] + WARMUP * 1000
    slots, filled = rate * SECONDS, 0
    unused = iter(arrivals)
    arrival = next(unused)
    for index in range(slots):
        slot = start + index * 1000 // rate
        while arrival is not None and arrival < slot:
            arrival = next(unused, None)
        if arrival is not None and arrival <= slot + LATE_AFTER * 1000:
            filled += 1
            arrival = next(unused, None)
    return 1 - filled / slots


def dropped(arrivals, rate):
    """The share of requests missing from the measured seconds, however unevenly the rest came."""
    start = arrivals[0] + WARMUP * 1000
    return 1 - sum(start <= at < start + SECONDS * 1000 for at in arrivals) / (rate * SECONDS)


def highest_rates(name, run):
    """Yields the highest rate held when late arrivals count as missed, then when they do not."""

    @functools.cache
    def trial(rate, attempt):
        with nginx() as (url, arrivals):
            # A second longer, so that the tool's shutdown is not measured.
            own = run(url, rate, WARMUP + SECONDS + 1)
        # Our driver does count lateness, and has to pass by that count too.
        own_share = own["missed_share"] if own else 0
        shares = max(late_or_dropped(arrivals, rate), own_share), dropped(arrivals, rate)
        print(f"{name} at {rate}/s: {shares[0]:.2%} missed, {shares[1]:.2%} short", file=sys.stderr)
        return shares

    def holds(rate, measure):
        # Noise can only make a tool miss, so the better attempt counts.
        for attempt in range(ATTEMPTS):
            shares = trial(rate, attempt)
            if shares[measure] < ALLOWED_SHARE or shares[1] > HOPELESS_SHARE:
                break
        return shares[measure] < ALLOWED_SHARE

    def search(measure):
        held, missed = 0, CEILING
        while missed - held > 1:
            middle = (held + missed) // 2
            if holds(middle * STEP, measure):
                held = middle
            else:
                missed = middle
        return held * STEP

    yield search(0)
    yield search(1)


def cpu_per_request(run, rate):
    """Seconds of CPU for each request that arrived. A busy host changes this far less than a rate.

    It is the difference between a long run and a short one, which leaves out starting up.
    """

    def cost(seconds):
        with nginx() as (url, arrivals):
            before = _cpu_of_ended_children()
            run(url, rate, WARMUP + seconds)
            cpu = _cpu_of_ended_children() - before
        return cpu, len(arrivals)

    (short_cpu, few), (long_cpu, many) = cost(1), cost(5)
    return (long_cpu - short_cpu) / (many - few)


def _cpu_of_ended_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
