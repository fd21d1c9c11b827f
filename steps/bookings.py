"""Bookings, their conversion and the books."""

from ledgerline_contracts import deadlines
from ledgerline_support.client.cases import Cases
from ledgerline_support.goals.transaction import conversion, planting
from ledgerline_support.oracle.reconciliation import reconcile
from steps.language.gherkin import then, when
from steps.language.world import World


@then("the books reconcile")
def books_reconcile(world: World) -> None:
    """What every payment was told agrees with Postgres, history, the stream, insights and
    notifications: within 5 s, or 10 s after a fault. Keys with an unknown outcome are repeated."""
    world.notes.evidence.append(f"bookings reconciled: {_reconcile(world)}")


@then("no payment that failed is booked")
def failures_unbooked(world: World) -> None:
    """The books reconcile, and hold not even a payment that got a 503 or 504."""
    for attempt in world.bank.journal:
        attempt.known_unbooked = not attempt.booking
    _reconcile(world)


def _reconcile(world: World) -> int:
    seconds = deadlines.RECOVERY if world.faults.windows else deadlines.CONSUMERS_CURRENT
    return reconcile(world.books, seconds)


@when("these payments are made in every pair of currencies")
def pay_in_every_pair(world: World) -> Cases:
    """Pays each row from each currency into an account in each other, as
    [conversions](#conversions) describes."""
    return conversion.pay_in_every_pair(world.books, world.table)


@when("{days:d} days pass for the account")
def days_pass(world: World, days: int) -> None:
    """Dates back the rows that name the account, and lets its Redis keys expire if they would."""
    planting.let_time_pass(world.stores, world.cleanup, world.account, days)
