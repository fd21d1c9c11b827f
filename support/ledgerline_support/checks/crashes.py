"""Kills parts at the moments that hurt."""

from collections.abc import Sequence
from itertools import cycle, islice

from ledgerline_contracts import Booking, deadlines
from ledgerline_contracts.services import CONSUMERS

from ..books.bank import Payment, new_key
from ..books.consumer_check import await_drained, await_published
from ..load.mix import PAYMENTS_ONLY, requests
from ..load.traffic import Traffic, timeline
from ..probes.locks import LONGEST_HOLD, locked_service_tables
from ..waiting import wait_until
from ..world import World

_SUCCESSES_BETWEEN_KILLS = 5
_BURST = 12


def kill_under_load(world: World, victims: Sequence[str], rate: float) -> Traffic:
    for victim in victims:
        world.stack.part(victim)
    traffic = Traffic(world, requests(world.bank, PAYMENTS_ONLY), rate, seconds=3600)
    for victim in victims:
        traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
        _kill_amid_a_burst(world, victim)
        world.faults.restore()
    traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
    traffic.stop()
    world.plots.append(timeline(traffic.samples, world.faults.windows))
    journal = world.bank.journal
    world.evidence.append(
        f"kills: {len(victims)}; payments acknowledged: {sum(bool(it.booking) for it in journal)}"
        f"; outcome unknown: {sum(it.uncertain for it in journal)}"
    )
    return traffic


def send_burst(world: World, count: int) -> list[Payment]:
    """Over all of the scenario's accounts, every other one with a key."""
    bank, burst = world.bank, []
    for number, account in enumerate(islice(cycle(bank.accounts), count)):
        [payload] = bank.purchases(account, 1)
        burst.append(bank.send(payload, key=new_key() if number % 2 else None))
    return burst


def _kill_amid_a_burst(world: World, victim: str) -> None:
    """At a steady rate, most kills would fall between two payments."""
    burst = send_burst(world, _BURST)
    wait_until(lambda: any(map(Payment.done, burst)), deadlines.ANSWER, longest_pause=0.002)
    world.faults.inflict(victim, "killed")
    for payment in burst:
        # Only a dead gateway may leave a caller with no answer at all.
        if payment.pending.future.result().status or victim != "gateway":
            payment.answer()


def repeat_booked_keys(world: World) -> None:
    """The reconciliation then sees whether any of them got a second booking."""
    bank = world.bank
    for attempt in [it for it in bank.journal if it.key and it.booking]:
        bank.insist(attempt)


def pay_past_frozen_consumers(world: World, count: int) -> list[Booking]:
    """Leaves the consumers frozen, with `count` events waiting for them."""
    await_drained(world)
    for consumer in CONSUMERS:
        world.faults.inflict(consumer, "frozen")
    bookings = [world.bank.book(it) for it in world.bank.purchases(world.account, count)]
    await_published(world, bookings)
    return bookings


def break_consumers_mid_write(world: World, count: int, *, kill: bool) -> None:
    pay_past_frozen_consumers(world, count)
    with locked_service_tables(world.stack) as held:
        world.faults.restore()
        held.hold_until(lambda: len(held.waiters()) >= len(CONSUMERS), at_most=LONGEST_HOLD / 2)
        if kill:
            for consumer in CONSUMERS:
                world.faults.inflict(consumer, "killed")
        # Left alone, the statement of a dead client would still run once the lock is free.
        waiters = held.waiters()
        world.stores.rows("SELECT pg_terminate_backend(unnest(%s::int[]))", [waiters])
        held.hold_until(lambda: not set(waiters) & set(held.waiters()))
    world.evidence.append(f"writes cut off in Postgres: {len(waiters)}")


def hold_up_both_checks(world: World, seconds: float) -> None:
    world.faults.inflict("sanctions", "frozen")
    payment = world.bank.send(world.bank.payload(world.account))
    wait_until(payment.done, seconds)
    world.faults.inflict("risk", "frozen")
    world.faults.restore("sanctions")
    wait_until(payment.done, seconds)
    world.faults.restore()
    world.answers = [payment.answer()]
