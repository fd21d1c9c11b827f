"""`ledgerline load`."""

import math
import signal
import threading

from ledgerline_contracts import operations
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_support.client.api import new_key
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.common.text import ms, safe
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.traffic.driver.drive import LATE_AFTER, LoadResult, drive
from ledgerline_support.traffic.mix import as_call, requests

from .running import running_stack

_ACCOUNTS = 32
# Under `blocking_event_loop` payments queue for 250 ms each, and the gateway gives up after 2 s.
_AT_ONCE = 4
_MOST_REQUESTS = 50_000_000


def send_load(rate: float, seconds: float, gateway: str) -> None:
    if not (rate > 0 and seconds > 0 and 1 <= rate * seconds <= _MOST_REQUESTS):
        raise CannotRun(f"--rate times --seconds must be from 1 to {_MOST_REQUESTS:,} requests.")
    with running_stack(gateway) as api:
        bank = Bank(api)
        others = [it.id for it in api.get(operations.LIST_ACCOUNTS, query={"limit": 100}).items]
        _open_funded_accounts(bank, min(_ACCOUNTS, math.ceil(rate * seconds)))
        calls = (as_call(api, *planned) for planned in requests(bank.accounts, also_read=others))
        stop = threading.Event()
        signal.signal(signal.SIGINT, lambda *_: stop.set())
        print(f"Sending {rate:g} requests a second for {seconds:g} s. Ctrl-C stops.", flush=True)
        _print(drive(calls, rate=rate, seconds=seconds, stop=stop))


def _open_funded_accounts(bank: Bank, count: int) -> None:
    print(f"Opening {count} accounts, with one deposit each.", flush=True)
    rounds = [
        bank.open_many(min(_AT_ONCE, count - start), balance=0)
        for start in range(0, count, _AT_ONCE)
    ]
    try:
        for accounts in rounds:
            deposits = [bank.deposit(account, MAX_AMOUNT_MINOR) for account in accounts]
            for payment in [bank.send(deposit, key=new_key()) for deposit in deposits]:
                try:
                    payment.answer().require_success()
                except Failure:
                    bank.insist(payment.attempt)
    except Failure as failure:
        # Flags can make every payment fail, and such a stack is still worth watching under load.
        print(safe(f"A deposit keeps failing ({failure.seen}), so purchases may lack funds."))


def _print(result: LoadResult) -> None:
    late = f"{result.late} over {LATE_AFTER * 1000:g} ms late"
    print(f"planned {result.planned}, sent {result.sent}, {late}, {result.dropped} dropped")
    if result.sent:
        statuses = sorted(result.statuses.items())
        print("answers:", ", ".join(f"{n} with {it or 'none'}" for it, n in statuses))
        ranks = {"p50": 50, "p95": 95, "p99": 99, "max": 100}
        figures = [f"{name} {ms(result.percentile(rank))}" for name, rank in ranks.items()]
        print("latency from the planned send:", ", ".join(figures))
