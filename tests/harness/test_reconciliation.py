"""Each source that the reconciliation reads is corrupted in turn, behind the stack's back."""

import json

import pytest

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import STREAM
from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.journal import Attempt
from ledgerline_support.oracle.reconciliation import reconcile

COPY_OF_LAST = (
    "INSERT INTO transactions SELECT gen_random_uuid(), account_id, 4, kind, amount_minor,"
    " currency, merchant_name, category_id, booked_minor, balance_minor + booked_minor"
    " FROM transactions WHERE account_id = %s AND seq = 3"
)


@pytest.fixture
def books(world, monkeypatch):
    world.stream.skip_to_end()
    account = world.bank.open()
    for payload in world.bank.purchases(account, 2):
        world.bank.book(payload)
    assert reconcile(world.books) == 3
    # From here on nothing is on its way, so there is nothing to wait for.
    monkeypatch.setattr(deadlines, "CONSUMERS_CURRENT", 0.0)
    return world


@pytest.mark.parametrize(
    ("corruption", "says"),
    [
        ("DELETE FROM transactions WHERE account_id = %s AND seq = 3", "the payment is lost"),
        (COPY_OF_LAST, "booked at most once"),
        ("UPDATE transactions SET merchant_name = 'x' WHERE account_id = %s", "merchant_name"),
        ("UPDATE accounts SET balance_minor = 1 WHERE id = %s", "the sum of its bookings"),
        ("UPDATE insights_totals SET count = count + 1 WHERE account_id = %s", "transaction_count"),
        ("UPDATE insights_totals SET total_minor = 1 WHERE account_id = %s", "by category"),
        ("DELETE FROM notifications WHERE account_id = %s AND seq = 2", "the seqs 3, 1"),
    ],
)
def test_a_corrupted_table_is_noticed(books, corruption, says):
    books.stores.postgres.execute(corruption, [books.account.id])
    with pytest.raises(Failure, match=says):
        reconcile(books)


@pytest.mark.parametrize(
    ("change", "says"),
    [({"id": "0" * 8 + "-0000-4000-8000-" + "0" * 12}, "only bookings"), ({"seq": 9}, "the event")],
)
def test_a_false_event_is_noticed(books, change, says):
    event = json.loads(books.stream.entries[-1]["event"])
    event["booking"] |= change
    books.stores.redis.xadd(STREAM, {"event": json.dumps(event)})
    with pytest.raises(Failure, match=says):
        reconcile(books)


def test_a_payment_with_no_answer_may_be_booked_once_or_not_at_all(books):
    books.bank.journal[-1].answer = None
    never_arrived = books.bank.purchases(books.account, 1)[0]
    books.bank.journal.append(Attempt(never_arrived, key=None))
    assert reconcile(books) == 3
    books.stores.postgres.execute(COPY_OF_LAST, [books.account.id])
    with pytest.raises(Failure, match="booked at most once"):
        reconcile(books)
