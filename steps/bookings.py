"""Bookings, their conversion, their keys and the books."""

import json

from pydantic import ValidationError

from ledgerline_contracts import Rates, deadlines, operations
from ledgerline_contracts.events import RATES_KEY
from ledgerline_support.client.answers import problems
from ledgerline_support.client.api import new_key
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.transaction import conversion, pile_ups
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.oracle.rows import require_same
from steps.language.gherkin import then, when
from steps.language.world import World


@then("the books reconcile")
@then("the books reconcile once everything is back")
def books_reconcile(world: World) -> None:
    world.faults.restore()
    seconds = deadlines.RECOVERY if world.faults.windows else deadlines.CONSUMERS_CURRENT
    world.notes.evidence.append(f"bookings reconciled: {reconcile(world.books, seconds)}")


@then("no payment that failed is booked")
def failures_unbooked(world: World) -> None:
    for attempt in world.bank.journal:
        attempt.known_unbooked = not attempt.booking
    reconcile(
        world.books, deadlines.RECOVERY if world.faults.windows else deadlines.CONSUMERS_CURRENT
    )


@then("each booking can be read by its id")
def bookings_readable(world: World, cases: Cases) -> None:
    for answer in cases.successes():
        read = world.api.get(operations.GET_BOOKING, id=answer.data.id)
        require_same(read, answer.data, "GET /api/transactions/{id}", "ledger")


@when("{count:d} withdrawals of {amount:d} cents pile up behind a lock on the account")
def withdrawals_pile_up(world: World, count: int, amount: int) -> None:
    payload = world.bank.payload(world.account, kind="withdrawal", amount_minor=amount)
    world.answers = pile_ups.pile_up(world.books, [payload] * count)


@then("exactly {count:d} are booked, and the others get 409 insufficient_funds")
def only_some_booked(world: World, count: int) -> None:
    refused = [answer for answer in world.answers if answer.error]
    for answer in refused:
        answer.expect("insufficient_funds")
    booked, look = len(world.answers) - len(refused), "whether ledger checks funds under the lock"
    require(booked == count, f"{count} withdrawals are booked", booked, look)


@when("a payment meets a lock on its account that is held for {seconds:g} s")
def payment_meets_lock(world: World, seconds: float) -> None:
    world.answers = [pile_ups.pay_behind_a_lock(world.books, seconds)]


@then("it is booked")
def booked(world: World) -> None:
    for answer in world.answers:
        answer.require_success()


@when("{count:d} payments with one key pile up behind a lock on the account")
def repeats_pile_up(world: World, count: int) -> None:
    payload = world.bank.payload(world.account, amount_minor=100)
    world.answers = pile_ups.pile_up(world.books, [payload] * count, new_key())


@then("all get the same booking, or 409 request_in_progress")
def one_booking(world: World) -> None:
    for answer in world.answers:
        if answer.error:
            answer.expect("request_in_progress")
    ids = {answer.data.id for answer in world.answers if not answer.error}
    look = "whether ledger looks the key up under the account's lock"
    require(len(ids) == 1, "one booking for one key", f"{len(ids)} bookings", look)


@then("a repeat with its keys in another order and spacing gets the same booking")
def reordered_repeat(world: World) -> None:
    first = world.bank.journal[-1]
    body = json.dumps(dict(reversed(first.payload.items())), indent=2).encode()
    # The reconciliation holds every repeat of a key to the first booking.
    world.bank.book(first.payload, key=first.key, body=body)


@when("the categories are read")
def read_categories(world: World) -> None:
    world.answers = [world.api.call(operations.CATEGORIES)]


@then("they equal the table categories")
def categories_as_stored(world: World) -> None:
    stored = world.stores.rows("SELECT id, name FROM categories ORDER BY id")
    told = sorted(world.answer.data.model_dump()["items"], key=lambda it: it["id"])
    if told != stored:
        raise world.answer.failure(f"with {stored}", str(told))


@when("the rates are read")
def read_rates(world: World) -> None:
    world.answers = [world.api.call(operations.RATES)]


@then("they equal the table fx_rates")
def rates_as_stored(world: World) -> None:
    conversion.require_table_rates(world.stores, world.answer.data, "GET /api/rates")


@then("Redis holds the same under ledgerline:fx:rates")
def rates_cached(world: World) -> None:
    def cached() -> None:
        try:
            rates = Rates.model_validate_json(world.stores.redis.get(RATES_KEY) or "")
        except ValidationError as error:
            raise Failure(f"{RATES_KEY} holds Rates as JSON", problems(error), "fx") from None
        conversion.require_table_rates(world.stores, rates, RATES_KEY)

    eventually(cached, 1)


@when("each makes a deposit, a withdrawal and a purchase in each other currency")
def convert_every_kind(world: World) -> None:
    world.bank.book_all(conversion.every_kind(world.books))


@when("each pays in and out amounts that convert to an exact half, above odd and even cents")
def convert_halves(world: World) -> None:
    world.bank.book_all(conversion.exact_halves(world.books))


@when("each is paid amounts that binary floating point would convert wrongly")
def convert_float_traps(world: World) -> None:
    world.bank.book_all(conversion.float_traps(world.books))


@when("accounts that hold just the converted amount, or a cent less, pay in another currency")
def convert_at_the_edge(world: World) -> Cases:
    return conversion.pay_at_the_edge_of_funds(world.books)
