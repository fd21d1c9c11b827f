"""Outages and crashes."""

from itertools import cycle, islice

from ledgerline_contracts import SERVICES, Booking, operations
from ledgerline_support.client.api import new_key
from ledgerline_support.client.cases import require_answer
from ledgerline_support.common.errors import require
from ledgerline_support.goals.containment import crashes
from ledgerline_support.goals.containment.lossy_proxy import lossy_proxy
from ledgerline_support.goals.containment.outages import (
    CALL_NAMES,
    Pace,
    UsualCalls,
    require_recovery,
)
from ledgerline_support.oracle.consumer_check import await_drained, await_published
from ledgerline_support.oracle.rows import booked_rows
from ledgerline_support.stack.faults import Fault
from ledgerline_support.traffic.background import Traffic
from steps.language.gherkin import listed, then, vocabulary, when
from steps.language.world import World

_CALL = f"(?:{'|'.join(CALL_NAMES)})"
vocabulary("Calls", f"{_CALL}(?:(?:, | and ){_CALL})*", listed)


@when("{part:Part} is {fault:Fault}")
def inflict(world: World, part: str, fault: Fault) -> None:
    world.faults.inflict(part, fault)


@when("{parts:Parts} are {fault:Fault}")
def inflict_on_both(world: World, parts: list[str], fault: Fault) -> None:
    for part in parts:
        world.faults.inflict(part, fault)


@when("the usual calls are made while {part:Part} is {fault:Fault}")
def calls_during_fault(world: World, part: str, fault: Fault) -> UsualCalls:
    # Warm calls first, so that the fault meets open connections and filled caches.
    UsualCalls.make(world.bank, "before the fault").require_succeeded(CALL_NAMES)
    pace = Pace.take(world.bank)
    world.faults.inflict(part, fault)
    calls = UsualCalls.make(world.bank, f"while {part} is {fault}")
    calls.pace = pace
    world.notes.evidence.append(calls.summary())
    return calls


@then("{calls:Calls} get {statuses} within {seconds:g} s")
def calls_fail(
    world: World, usual: UsualCalls, calls: list[str], statuses: str, seconds: float
) -> None:
    usual.require_failed(calls, statuses, seconds)


@then("{calls:Calls} succeed")
def calls_succeed(world: World, usual: UsualCalls, calls: list[str]) -> None:
    usual.require_succeeded(calls)


@then("all other calls succeed")
def others_succeed(world: World, calls: UsualCalls) -> None:
    calls.require_succeeded(set(CALL_NAMES) - calls.judged)


@then("{count:d} more payments take less than {extra:d} ms longer than usual")
def more_payments_keep_pace(world: World, calls: UsualCalls, count: int, extra: int) -> None:
    assert calls.pace
    calls.pace.pay(world.bank, count)
    calls.pace.require_within(extra / 1000)


@then("the payments took less than {extra:d} ms longer than usual")
def payments_kept_pace(world: World, pace: Pace, extra: int) -> None:
    pace.require_within(extra / 1000)


@then("once it is back, all calls succeed within {seconds:g} s, unaided")
def recovers(world: World, seconds: float) -> None:
    require_recovery(world.bank, world.faults, seconds)


@then("a payment sent straight to ledger is booked and reaches both consumers")
def ledger_goes_on(world: World) -> None:
    payment = world.bank.send(world.bank.payload(world.account), operations.LEDGER_PAY)
    await_published(world.books, [payment.answer().data])
    await_drained(world.stores)


@when("a payment is held up for {seconds:g} s at sanctions, and then as long at risk")
def hold_up_checks(world: World, seconds: float) -> None:
    world.answers = [crashes.hold_up_both_checks(world.bank, world.faults, seconds)]


@when("{part:Part} is killed and started again under {rate:d} payments a second")
def kill_one(world: World, part: str, rate: int) -> Traffic:
    return crashes.kill_under_load(world.bank, world.faults, world.notes, [part], rate)


@when(
    "the services and Postgres are killed in turn, {count:d} times,"
    " under {rate:d} payments a second"
)
def kill_many(world: World, count: int, rate: int) -> None:
    crashes.kill_under_load(
        world.bank,
        world.faults,
        world.notes,
        list(islice(cycle([*SERVICES, "postgres"]), count)),
        rate,
    )


@then("every payment got {statuses}")
def every_payment_got(world: World, traffic: Traffic, statuses: str) -> None:
    traffic.require_all_answered()
    for attempt in world.bank.journal:
        assert attempt.answer
        require_answer(attempt.answer, statuses, " around the kill")


@then("repeating each key that was booked returns its booking")
def keys_survive(world: World) -> None:
    crashes.repeat_booked_keys(world.bank)


@when("{count:d} payments are made without Redis, and ledger is killed before Redis is back")
def kill_ledger_without_redis(world: World, count: int) -> None:
    world.faults.inflict("redis", "stopped")
    world.bank.book_all(world.bank.purchases(world.account, count))
    world.faults.inflict("ledger", "killed")
    world.faults.restore("ledger")


@when("a proxy loses the reply to a payment, and the payment is repeated with its key")
def lose_a_reply(world: World) -> Booking:
    payload, key = world.bank.payload(world.account), new_key()
    with lossy_proxy(world.api.urls["gateway"]) as proxy:
        world.bank.send(payload, key=key, via=proxy).pending.future.result()
    rows = booked_rows(world.stores, [world.account.id])[world.account.id]
    require(len(rows) == 2, "the payment is committed before its reply is sent", "it is not")
    world.answers = [world.bank.pay(payload, key=key)]
    return rows[-1]


@then("the repeat returns the booking that was already committed")
def repeat_settles(world: World, booking: Booking) -> None:
    if world.answer.data.id != (committed := booking.id):
        raise world.answer.failure(f"with the booking {committed}", str(world.answer.data.id))
