"""The CPU time that telemetry costs the reference's seven services, under the traffic mix.

The plain and the instrumented stack get the same traffic at the same time, so whatever else the
host is doing weighs on both.
"""

import time
from contextlib import ExitStack

from ledgerline_contracts import SERVICES
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_support.evidence.telemetry.receiver import Receiver
from ledgerline_support.evidence.telemetry.scraping import scrape
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.run.options import Options
from ledgerline_support.targets.target import Launch
from ledgerline_support.traffic.background import Traffic
from ledgerline_support.traffic.mix import requests

# Requests a second, seconds, and the exporter's delay in ms. 5,000 is the SDK's default.
RUNS = [(50, 30, 5000), (100, 20, 5000), (50, 20, 100)]
SCRAPE_SECONDS = 5


def cpu_seconds(stack):
    """Of the services' processes, with all of their threads."""
    processes = (process for service in SERVICES for process in stack.parts[service].members())
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def send(stacks, plans, rate, seconds):
    with ExitStack() as running:
        traffics = [
            running.enter_context(Traffic(stack.api(), plan, rate, seconds))
            for stack, plan in zip(stacks, plans, strict=True)
        ]
        for _ in range(round(seconds / SCRAPE_SECONDS)):
            time.sleep(SCRAPE_SECONDS)
            for service, scraped in scrape(stacks[1], SERVICES).items():
                assert scraped.points, f"{service}: {scraped.problem}"
        for traffic in traffics:
            traffic.finish()
    for traffic in traffics:
        traffic.require_no_errors()


def plan_for(stack):
    bank = Bank(stack.api())
    bank.open_many(16, balance=MAX_AMOUNT_MINOR)
    return requests(bank.accounts, also_read=stack.manifest.sample_account_ids)


def measure(target, rate, seconds, delay):
    """The CPU seconds of the plain and the instrumented services, and the spans exported."""
    with ExitStack() as cleanup:
        received = []
        receiver = Receiver(cleanup, received.append)

        def exports(service, host):
            return {
                "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.endpoint(service, host),
                "OTEL_BSP_SCHEDULE_DELAY": str(delay),
            }

        stacks = [target.open(cleanup, print, it) for it in (Launch(), Launch(exports=exports))]
        plans = [plan_for(stack) for stack in stacks]
        send(stacks, plans, rate, SCRAPE_SECONDS)
        before, warm_up = [cpu_seconds(it) for it in stacks], len(received)
        send(stacks, plans, rate, seconds)
        after, exported = [cpu_seconds(it) for it in stacks], received[warm_up:]
    used = [end - start for start, end in zip(before, after, strict=True)]
    return *used, sum(len(it.batch().spans) for it in exported)


print("| Requests a second | Export every | Spans a request | Plain | Instrumented | Ratio |")
print("|---|---|---|---|---|---|")
with ExitStack() as shared:
    target = Options(stores="native").target().prepared(shared, print)
    for rate, seconds, delay in RUNS:
        plain, instrumented, spans = measure(target, rate, seconds, delay)
        count = rate * seconds
        each = " | ".join(f"{it / count * 1000:.2f} ms" for it in (plain, instrumented))
        print(
            f"| {rate} | {delay / 1000:g} s | {spans / count:.1f} | {each} "
            f"| {instrumented / plain:.2f} |",
            flush=True,
        )
