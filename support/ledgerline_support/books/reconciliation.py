"""The one reconciliation of API answers, Postgres, the stream, insights and notifications."""

from uuid import UUID

from ledgerline_contracts import Booking, deadlines, operations

from ..errors import Failure
from ..world import World
from . import consumer_check, ledger_check, reference_data
from .rows import booked_rows, require_same_list
from .serial_order import require_serial_order

Rows = dict[UUID, list[Booking]]


def reconcile(world: World) -> int:
    """Checks every account and payment of the scenario. Returns the number of bookings."""
    patience = world.stack.patience
    seconds = deadlines.RECOVERY if world.faults.windows else deadlines.CONSUMERS_CURRENT
    world.bank.settle()
    rows: Rows = {}

    def ledger() -> None:
        rows.update(_check_ledger(world))

    def consumers() -> None:
        # Drained groups are the fence: after it, no repeat can still be applied.
        consumer_check.require_published(world, _by_id(rows))
        consumer_check.require_nothing_else_published(world, _by_id(rows))
        consumer_check.require_drained(world)
        for account_id, bookings in rows.items():
            consumer_check.require_insights(world, account_id, bookings)
            consumer_check.require_notifications(world, account_id, bookings)

    def both() -> None:
        ledger()
        consumers()

    if any(attempt.uncertain and not attempt.key for attempt in world.bank.journal):
        # Such a payment may land while we look, so a mismatch counts only if it lasts.
        patience.eventually("the books", both, seconds)
    else:
        ledger()
        patience.eventually("the books", consumers, seconds)
    return len(_by_id(rows))


def _by_id(rows: Rows) -> dict[UUID, Booking]:
    return {row.id: row for bookings in rows.values() for row in bookings}


def _check_ledger(world: World) -> Rows:
    ids = [account.id for account in world.bank.accounts]
    rows = booked_rows(world.stores, ids)
    ledger_check.require_answers_match(world.bank.journal, _by_id(rows))
    rates = reference_data.rates(world.stores)
    stored = world.stores.rows("SELECT id, balance_minor FROM accounts WHERE id = ANY(%s)", [ids])
    balances = {row["id"]: row["balance_minor"] for row in stored}
    for account_id, bookings in rows.items():
        account = world.api.get(operations.GET_ACCOUNT, id=account_id)
        ledger_check.require_money_rules(account, bookings, rates)
        if balances.get(account_id) != account.balance_minor:
            expected = f"accounts.balance_minor of {account_id} is {account.balance_minor}"
            raise Failure(expected, str(balances.get(account_id)), "what ledger stores")
        history = world.api.everything(operations.HISTORY, account_id)
        require_same_list(history, bookings[::-1], "the history", "ledger's history query")
    require_serial_order(world.bank.accounts, world.bank.journal, rows, rates)
    return rows
