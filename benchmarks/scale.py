"""Time and memory at the usual size and at ten times that."""

import os
import time
import tracemalloc
from contextlib import ExitStack

from ledgerline_support.evidence.calls.lines import LineCounter
from ledgerline_support.goals.seed import seeded_rows
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.run.options import Options
from ledgerline_support.stack.addresses import with_database
from ledgerline_support.targets.target import Launch
from tests.commands import start


def cost(work):
    """Seconds, and the peak of what Python allocates. Tracing is slow, so it has its own run."""
    started = time.monotonic()
    work()
    seconds = time.monotonic() - started
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak / 2**20:.1f} MiB"


def seeding(stack):
    stack.stores.postgres.execute("CREATE DATABASE empty")
    started = time.monotonic()
    seed = start("seed", env={"POSTGRES_DSN": with_database(stack.addresses.postgres_dsn, "empty")})
    _, status, usage = os.wait4(seed.pid, 0)
    assert status == 0
    return f"{time.monotonic() - started:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB resident"


def figures(times):
    os.environ["SEED_TRANSACTIONS"] = str(200_000 * times)
    with ExitStack() as cleanup:
        stack = Options(stores="native").target().open(cleanup, print, Launch())
        books = Books(stack, Bank(stack.api()))
        yield "seeding 200,000 transactions", seeding(stack)

        def check_seed():
            seeded_rows.require_valid_bookings(books.stores)
            seeded_rows.require_running_balances(books.stores)

        yield "G4's money rules on them", cost(check_seed)

        counter = LineCounter(stack, ["sanctions"])
        stack.parts["sanctions"].log.add(
            b"a lookup for some other request, padded to 50 B..\n" * 20_000 * times
        )
        yield "counting calls in 1 MB of log", cost(counter.screenings)

        account = books.bank.open()
        books.bank.book_all(books.bank.purchases(account, 1_000 * times))
        reconcile(books)
        yield "reconciling a history of 1,000 bookings", cost(lambda: reconcile(books))


usual, tenfold = dict(figures(1)), dict(figures(10))
del os.environ["SEED_TRANSACTIONS"]
print("| Work | Usual size | Ten times that |\n|---|---|---|")
for work, figure in usual.items():
    print(f"| {work} | {figure} | {tenfold[work]} |")
