"""History, insights and notifications."""

from uuid import UUID

from pydantic import BaseModel

from ledgerline_contracts import deadlines, operations
from ledgerline_support.client.answers import label
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.transaction.paging import HistoryRead
from ledgerline_support.oracle import consumer_check
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.oracle.rows import booked_rows, seeded_count
from steps.language.gherkin import given, then, when
from steps.language.tables import query_table
from steps.language.world import World


@given("its rows have equal and backward timestamps, as after a race or a clock change")
def scramble_timestamps(world: World) -> None:
    world.stores.rows(
        "UPDATE transactions SET created_at = now() - seq / 3 * interval '1 minute'"
        " WHERE account_id = %s RETURNING id",
        [world.account.id],
    )


@when("its history is read in pages of {limit:d}")
def read_history(world: World, limit: int) -> HistoryRead:
    return HistoryRead.take(world.books, limit, between=lambda: None)


@when("its history is read in pages of {limit:d}, with a booking after each")
def read_history_amid_bookings(world: World, limit: int) -> HistoryRead:
    payload = world.bank.payload(world.account)
    return HistoryRead.take(world.books, limit, between=lambda: world.bank.book(payload))


@then("the pages hold the bookings that were there at the start, once each, highest seq first")
def history_complete(world: World, read: HistoryRead) -> None:
    read.require_complete()


@when("accounts, history and notifications are each read with these queries")
def read_with_queries(world: World) -> Cases:
    reconcile(world.books)
    return query_table(world)


@when("it is paid 1 cent and spends it again")
def pay_and_spend(world: World) -> None:
    world.bank.book(world.bank.deposit(world.account, 1))
    world.bank.book(world.bank.payload(world.account, amount_minor=1))


@then("its insights are correct within {seconds:g} s")
def insights_correct(world: World, seconds: float) -> None:
    _await_insights(world, world.account.id, seconds)


@then(
    "within {seconds:g} s it has one notification for each API booking, read in pages of {limit:d}"
)
def notified_once(world: World, seconds: float, limit: int) -> None:
    _await_notifications(world, world.account.id, seconds, limit)


@then("the seed's probe account has the right insights and notifications")
def probe_account_right(world: World) -> None:
    probe = world.stack.manifest.probe_account_id
    _await_insights(world, probe, deadlines.CONSUMERS_CURRENT)
    _await_notifications(world, probe, deadlines.CONSUMERS_CURRENT, 100)


def _await_insights(world: World, account_id: UUID, seconds: float) -> None:
    rows = booked_rows(world.stores, [account_id])[account_id]
    eventually(lambda: consumer_check.require_insights(world.api, account_id, rows), seconds)


def _await_notifications(world: World, account_id: UUID, seconds: float, limit: int) -> None:
    rows = booked_rows(world.stores, [account_id])[account_id]
    made = rows[seeded_count(world.stores, account_id) :]
    eventually(
        lambda: consumer_check.require_notifications(world.api, account_id, made, limit),
        seconds,
    )


@when("every public read is also made at the service that owns it")
def read_at_both(world: World) -> None:
    reconcile(world.books)
    for own in operations.PASSED_ON:
        booking = world.bank.journal[-1].booking
        subject = booking if own.name == "get_booking" and booking else world.account
        if own.method == "GET":
            world.answers += [world.api.call(it, id=subject.id) for it in (own, own.public())]


@then("both give the same data")
def same_data(world: World) -> None:
    for own, public in zip(world.answers[::2], world.answers[1::2], strict=True):
        if _in_any_order(own.data) != _in_any_order(public.data):
            wanted = f"as {label(public.operation)} does: {public.data.model_dump_json()}"
            raise own.failure(wanted, own.data.model_dump_json())


def _in_any_order(data: BaseModel) -> dict[str, object]:
    return {name: sorted(map(repr, it)) if isinstance(it, list) else it for name, it in data}
