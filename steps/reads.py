"""Reads and lists."""

from typing import Any

from ledgerline_contracts import operations
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.cases import Cases
from ledgerline_support.goals.transaction import planting, readings
from ledgerline_support.goals.transaction.paging import Listing, await_consumers
from ledgerline_support.goals.transaction.relay import Relay
from ledgerline_support.oracle import consumer_check
from ledgerline_support.oracle.rows import booked_rows, seeded_count
from steps.language.gherkin import given, listed, then, vocabulary, when
from steps.language.world import World

_LISTS: dict[str, Operation[Any]] = {
    "the accounts are": operations.LIST_ACCOUNTS,
    "its history is": operations.HISTORY,
    "its notifications are": operations.NOTIFICATIONS,
}

vocabulary("List", "|".join(_LISTS), says=", ".join(f"`{it}`" for it in _LISTS))
vocabulary(
    "Limits",
    "[0-9]+(?:(?:, | and )[0-9]+)*",
    lambda words: [int(it) for it in listed(words)],
    says="such as `5`, or `1, 5 and 15` to read the list three times",
)
vocabulary(
    "Meanwhile",
    "(?:, while more arrive)?",
    bool,
    says="nothing, or `, while more arrive` for new rows between the pages",
)
vocabulary(
    "Bookings",
    "every booking(?: made through the API)?",
    lambda words: "API" not in words,
    says="`every booking`, or `every booking made through the API` to leave out the seeded ones",
)


@given("the times of its bookings are equal or run backwards, as after a change of the clock")
def scramble_booking_times(world: World) -> None:
    """Rewrites `created_at` in Postgres, so that it gives another order than `seq`."""
    planting.scramble_booking_times(world.stores, world.account)


@given("half of them were opened at one instant, and half a microsecond apart")
def crowd_opening_times(world: World) -> None:
    """Rewrites `created_at` of the scenario's accounts in Postgres, all within one millisecond."""
    planting.crowd_opening_times(world.stores, world.bank.accounts)


@given("the consumers have caught up")
@when("the consumers have caught up")
def consumers_caught_up(world: World) -> None:
    """Waits until the scenario's bookings are on the stream and acknowledged, for up to 5 s."""
    await_consumers(world.books)


@when("{name:List} read in pages of {limits:Limits}{busy:Meanwhile}")
def read_pages(world: World, name: str, limits: list[int], busy: bool) -> tuple[Listing, ...]:
    """Follows the cursors to the end. Each page that has a cursor must be full."""
    return tuple(Listing.read(world.books, _LISTS[name], limit, busy) for limit in limits)


@then("the pages hold {seeded_too:Bookings} that was there at the start, once, highest seq first")
def pages_hold_bookings(world: World, listings: tuple[Listing, ...], seeded_too: bool) -> None:
    """Each reading of history or notifications agrees with Postgres."""
    for listing in listings:
        listing.require_bookings(seeded_too)


@then("the pages hold every account that was there at the start, once")
def pages_hold_accounts(world: World, listings: tuple[Listing, ...]) -> None:
    """Each reading of the accounts agrees with Postgres."""
    for listing in listings:
        listing.require_accounts()


@then("each has the fields that were sent")
def as_sent(world: World, cases: Cases) -> None:
    """Each new account or booking has the values of its request."""
    for answer in cases.successes():
        readings.require_as_sent(answer)


@then("each reads back the same, by its id in either letter case")
def read_back(world: World, cases: Cases) -> None:
    """Each new account or booking is read again, at the gateway and at ledger."""
    for answer in cases.successes():
        readings.require_read_back(world.api, answer.data)


@then("each created_at is within {seconds:g} s of Postgres's clock")
def timely(world: World, tables: tuple[Cases, ...], seconds: float) -> None:
    """That holds for each of the scenario's accounts and bookings in the answers."""
    answers = [answer for cases in tables for answer in cases.successes()]
    readings.require_timely(world.books, answers, seconds)


@then("each lists the rows of the table {table:w}")
def as_stored(world: World, cases: Cases, table: str) -> None:
    """Each answer holds all of `categories`, or of `fx_rates`, in any order."""
    for answer in cases.answers:
        readings.require_table(world.stores, answer, table)


@then("the gateway gives the same data as the service behind it")
def same_as_gateway(world: World, tables: tuple[Cases, ...]) -> None:
    """Compares the answers to calls that were made to every service that takes them."""
    readings.require_same_as_gateway([it for cases in tables for it in cases.answers])


@then("its insights count and total its bookings in Postgres")
def insights_correct(world: World) -> None:
    """The account's insights have its number of bookings, and its purchases by category."""
    account_id = world.account.id
    rows = booked_rows(world.stores, [account_id])[account_id]
    consumer_check.require_insights(world.api, account_id, rows)


@then("the seed's probe account has the right insights and notifications")
def probe_account_right(world: World) -> None:
    """Insights counts each of its rows once, and notifier only those made through the API."""
    probe = world.stack.manifest.probe_account_id
    rows = booked_rows(world.stores, [probe])[probe]
    consumer_check.await_drained(world.stores)
    consumer_check.require_insights(world.api, probe, rows)
    made = rows[seeded_count(world.stores, probe) :]
    consumer_check.require_notifications(world.api, probe, made)


@given("the services' answers to each other are worded as another implementation might")
def relay_answers(world: World) -> Relay:
    """Restarts the gateway and ledger behind a relay. It adds unknown keys, changes their order
    and the times' offsets, sends chunks, and gives cursors that hold `+`, `&` and `%`."""
    return Relay(world.stack, world.faults, world.cleanup)


@then("each request id was passed to every service that had a hand in its answer")
def ids_passed_on(world: World, relay: Relay, tables: tuple[Cases, ...]) -> None:
    """The relay saw each successful call's id on its way to each service that it needed."""
    for cases in tables:
        for answer in cases.successes():
            relay.require_request_id_passed_on(answer)
