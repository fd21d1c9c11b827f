"""G7 and G8: the traffic mix, and what it says of the stack."""

import math

from ledgerline_contracts import operations
from ledgerline_support.client.api import Api
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.text import ms
from ledgerline_support.goals.timed_calls import send_score, send_screening
from ledgerline_support.oracle.books import Books
from ledgerline_support.traffic.background import Traffic
from ledgerline_support.traffic.mix import requests

_PLOT = "the latency plot in report.html, and what the slowest calls wait for"


def mixed_traffic(books: Books, rate: float, seconds: float, warmup: float) -> Traffic:
    plan = requests(books.bank.accounts, also_read=books.stack.manifest.sample_account_ids)
    with Traffic(books.api, plan, rate, seconds, warmup) as traffic:
        traffic.finish()
    books.bank.record(traffic.samples)
    traffic.require_delivered()
    return traffic


def figures_of(traffic: Traffic, api: Api) -> Figures:
    failed = [it.exchange for it in traffic.samples if not it.succeeded]
    paid = [it for it in traffic.samples if it.succeeded and it.operation is operations.PAY]
    example = f"such as:\n{failed[0]}" if failed else ""
    # Only a time-out can be the host's doing.
    margin = 0.5 if all(it.timed_out for it in failed) else None
    look = _slowest_service(api) if any(it.timed_out for it in failed) else ""
    share = 100 * (1 - len(failed) / len(traffic.samples))
    fastest = min((it.exchange.seconds for it in paid), default=math.nan)
    return Figures(
        {
            "number of failed requests": Figure(len(failed), example, look, margin),
            "share of requests that succeed": Figure(share, f"%, failing {example}", look, margin),
            "p95": Figure(round(1000 * traffic.result.percentile(95), 1), "ms", _PLOT, margin=0.2),
            "fastest payment": Figure(
                round(1000 * fastest, 1), "ms", "slow_dependency in risk, beside the other flags"
            ),
        }
    )


def _slowest_service(api: Api) -> str:
    """Asks each service itself, a few times at once, while the flags are still on."""
    sent = [call for _ in range(3) for call in (send_score(api), send_screening(api))]
    sent += [api.send(it) for it in (operations.FX_RATES, operations.LEDGER_LIST_ACCOUNTS)]
    slowest = max(sent, key=lambda call: call.future.result().seconds)
    service, took = slowest.operation.service, ms(slowest.future.result().seconds)
    look = f"{service}, the slowest behind the gateway: asked directly, it took {took}"
    if service == "risk":
        look += ". Its scores must wait for slow_dependency side by side, under no lock"
    return look
