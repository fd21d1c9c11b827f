"""The stream and its two consumer groups."""

from dataclasses import dataclass, replace

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import DEAD_STREAM, STREAM
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.errors import Skipped, require
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.evidence.stream import Fields
from ledgerline_support.goals.containment import crashes, redelivery
from ledgerline_support.goals.containment.outages import Pace
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published
from ledgerline_support.oracle.reconciliation import reconcile
from steps.language.gherkin import then, when
from steps.language.world import World

# A replay of the whole stream is given time for a consumer as slow as this.
EVENTS_PER_SECOND = 50


@dataclass
class Unreadable:
    entries: dict[str, Fields]


@when("{count:d} payments, every other one with a key, are made {at_once:d} at a time")
def pay_in_bursts(world: World, count: int, at_once: int) -> None:
    for _ in range(count // at_once):
        seconds_of(crashes.send_burst(world.bank, at_once))


@when("insights and notifier are frozen while {count:d} payments are made")
def pay_past_frozen(world: World, count: int) -> Pace:
    pace = Pace.take(world.bank)
    for consumer in CONSUMERS:
        world.faults.inflict(consumer, "frozen")
    pace.pay(world.bank, count)
    return pace


@when("{consumer:Part} is stopped while {count:d} payments are made")
def pay_past_stopped(world: World, consumer: str, count: int) -> None:
    await_drained(world.stores)
    world.faults.inflict(consumer, "stopped")
    await_published(world.books, world.bank.book_all(world.bank.purchases(world.account, count)))


@then("the backlog of {stopped:Part} is at least {count:d}, and that of {other:Part} drains")
def backlog_grows_alone(world: World, stopped: str, count: int, other: str) -> None:
    await_drained(world.stores, groups=[other])
    behind = backlog(world.stores, stopped).total
    expected = f"the group {stopped} has a backlog of at least {count} while {stopped} is stopped"
    require(behind >= count, expected, behind, "whether another service reads in its group")
    world.notes.evidence.append(f"backlog: {stopped} {behind}, {other} 0")


@when("both consumers are stopped and their groups deleted while {count:d} payments are made")
def delete_groups(world: World, count: int) -> None:
    await_drained(world.stores)
    for consumer in CONSUMERS:
        world.faults.inflict(consumer, "stopped")
        world.stores.redis.xgroup_destroy(STREAM, consumer)
    await_published(world.books, world.bank.book_all(world.bank.purchases(world.account, count)))


@then("the consumers, once back, work through the whole stream")
def replay(world: World) -> None:
    world.faults.restore()
    await_drained(
        world.stores, deadlines.RECOVERY + world.stores.redis.xlen(STREAM) // EVENTS_PER_SECOND
    )


@when("both consumers are killed while their writes of {count:d} events are held up in Postgres")
def kill_mid_write(world: World, count: int) -> None:
    crashes.break_consumers_mid_write(world.books, world.faults, world.notes, count, kill=True)


@when(
    "both consumers lose their connections while their writes of {count:d} events"
    " are held up in Postgres"
)
def disconnect_mid_write(world: World, count: int) -> None:
    crashes.break_consumers_mid_write(world.books, world.faults, world.notes, count, kill=False)


@when("the events of {count:d} payments are put on the stream again, in reverse order")
def deliver_twice(world: World, count: int) -> None:
    for fields in reversed(redelivery.consumed_events(world.books, count)):
        world.stream.add(fields)


@when(
    "the events of {count:d} payments are put on the stream again after both consumers were killed"
)
def deliver_twice_across_a_crash(world: World, count: int) -> None:
    events = redelivery.consumed_events(world.books, count)
    for consumer in CONSUMERS:
        world.faults.inflict(consumer, "killed")
    for fields in events:
        world.stream.add(fields)


@when(
    "the groups get the events of {count:d} payments in reverse order,"
    " spelt as another ledger might"
)
def deliver_in_reverse(world: World, count: int) -> None:
    redelivery.deliver_in_reverse(world.books, world.faults, count)


@then("no entry is moved to ledgerline:dead")
def none_dead(world: World) -> None:
    await_drained(world.stores, deadlines.RECOVERY)
    dead = world.stream.dead_entries()
    require(
        not dead,
        f"no new entry in {DEAD_STREAM}",
        dead[:1],
        "how the consumers parse JSON and times",
    )


@when("these entries are put on the stream, and a payment is made after them")
def add_unreadable(world: World) -> Unreadable:
    # The connection writes this surrogate as the byte.
    entries = [{row["field"]: row["content"].replace(r"\xff", "\udcff")} for row in world.table]
    unreadable = Unreadable({world.stream.add(fields): fields for fields in entries})
    world.bank.book(world.bank.payload(world.account))
    return unreadable


@then("each consumer has copied each of them to ledgerline:dead")
def set_aside(world: World, unreadable: Unreadable) -> None:
    redelivery.require_set_aside(world.books, unreadable.entries)


@when("a second stack takes {count:d} payments before its consumers have ever run")
def pay_before_first_start(world: World, count: int) -> Books:
    if not world.testbed.target.throwaway:
        raise Skipped("This needs a fresh stack. Let the suite start it (--procfile, --compose).")
    launch = replace(world.testbed.launch, hold_back=CONSUMERS)
    stack = world.testbed.target.open(world.cleanup, lambda _: None, launch)
    second = Books(stack, Bank(stack.api()))
    second.bank.book_all(second.bank.purchases(second.bank.open(), count))
    return second


@then("its books reconcile once they have started")
def second_books_reconcile(world: World, second: Books) -> None:
    second.stack.start(CONSUMERS)
    reconcile(second)
