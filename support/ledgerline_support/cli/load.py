"""`ledgerline load`."""

import signal
import threading

from ledgerline_contracts import operations
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import ms
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.traffic.driver.drive import LATE_AFTER, LoadResult, drive
from ledgerline_support.traffic.mix import as_call, requests

from .running import running_stack

_ACCOUNTS = 32
_MOST_REQUESTS = 50_000_000


def send_load(rate: float, seconds: float, gateway: str) -> None:
    if not (rate > 0 and seconds > 0 and 1 <= rate * seconds <= _MOST_REQUESTS):
        raise CannotRun(f"--rate times --seconds must be from 1 to {_MOST_REQUESTS:,} requests.")
    with running_stack(gateway) as api:
        bank = Bank(api)
        others = [it.id for it in api.get(operations.LIST_ACCOUNTS, query={"limit": 100}).items]
        # A few at a time, since the stack may well have its pathologies on.
        for _ in range(_ACCOUNTS // 8):
            bank.open_many(8, balance=MAX_AMOUNT_MINOR)
        calls = (as_call(api, *planned) for planned in requests(bank.accounts, also_read=others))
        stop = threading.Event()
        signal.signal(signal.SIGINT, lambda *_: stop.set())
        print(f"Sending {rate:g} requests a second for {seconds:g} s. Ctrl-C stops.", flush=True)
        _print(drive(calls, rate=rate, seconds=seconds, stop=stop))


def _print(result: LoadResult) -> None:
    late = f"{result.late} over {LATE_AFTER * 1000:g} ms late"
    print(f"planned {result.planned}, sent {result.sent}, {late}, {result.dropped} dropped")
    if result.sent:
        statuses = sorted(result.statuses.items())
        print("answers:", ", ".join(f"{n} with {it or 'none'}" for it, n in statuses))
        ranks = {"p50": 50, "p95": 95, "p99": 99, "max": 100}
        figures = [f"{name} {ms(result.percentile(rank))}" for name, rank in ranks.items()]
        print("latency from the planned send:", ", ".join(figures))
