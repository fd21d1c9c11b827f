"""The stream and its two consumer groups."""

from dataclasses import dataclass, replace

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import STREAM
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.errors import Skipped
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.goals.containment import backlogs, commit_order, redelivery, writes
from ledgerline_support.goals.containment.redelivery import Unreadable
from ledgerline_support.goals.containment.trimming import TrimWatch
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.stack.faults import Fault
from steps.language.gherkin import given, then, when
from steps.language.world import World

_NEEDS_OWN_STACK = "This needs a fresh stack. Let the suite start it (--procfile, --compose)."


@dataclass
class SecondStack:
    books: Books


def _slowest(seconds: dict[str, float], unit: float, margin: float) -> Figure:
    group = max(seconds, key=seconds.__getitem__)
    look = f"what {group} waits for at each read, batch or event"
    return Figure(round(seconds[group] / unit, 2), f"for {group}", look, margin)


@when("the running consumers catch up")
def catch_up(world: World) -> Figures:
    """Gives the `backlog of` each, and the `number of entries` `set aside` and `removed`."""
    running = [it for it in CONSUMERS if it not in world.faults.present]
    seconds = deadlines.RECOVERY if world.faults.windows else deadlines.CONSUMERS_CURRENT
    backlogs.await_idle(world.books, seconds, running)
    look = "whether another service reads in its group"
    figures = Figures(
        {f"backlog of {it}": Figure(backlog(world.stores, it).total, "", look) for it in CONSUMERS}
    )
    figures["number of entries set aside"] = Figure.counting(
        world.stream.dead_entries(), "how the consumers parse JSON and times"
    )
    figures["number of entries removed"] = Figure(
        world.stream.removed(), "", "MAXLEN or MINID on XADD, XTRIM and XDEL"
    )
    return figures


@when("one booking is held at its commit while a later one commits and is being published")
def commit_out_of_order(world: World) -> None:
    """Forces that order on two accounts, and is inconclusive if it could not."""
    world.notes.evidence.append(commit_order.commit_out_of_order(world.books, world.faults))


@given("a watch on the commands that Redis gets")
def watch_redis(world: World) -> Figures:
    """Gives the `number of commands that cap, trim or expire the stream` from now on."""
    watch = TrimWatch(world.stores, world.cleanup)
    name = "number of commands that cap, trim or expire the stream"
    return Figures({name: lambda: Figure.counting(watch.trims(), "ledger and the consumers")})


@when("each consumer meets a backlog of {count:d} events")
def meet_backlog(world: World, count: int) -> Figures:
    """Gives the `time that the slower one takes` from its first read, in s."""
    backlogs.pay_past_frozen_consumers(world.books, world.faults, count)
    world.faults.restore()
    seconds = backlogs.working_times(world.stores, count)
    return Figures({"time that the slower one takes": _slowest(seconds, unit=1, margin=0.5)})


@when("the idle consumers are given {count:d} entries, one at a time")
def give_entries(world: World, count: int) -> Figures:
    """Gives the `wait for the slower one` to read an entry, as a median in ms."""
    seconds = backlogs.pickup_times(world.books, count)
    return Figures({"wait for the slower one": _slowest(seconds, unit=0.001, margin=0.05)})


@when("their groups are deleted")
def delete_groups(world: World) -> None:
    """Deletes both groups, so that stopped consumers start from nothing."""
    for consumer in CONSUMERS:
        world.stores.redis.xgroup_destroy(STREAM, consumer)


@when("Redis comes back without the groups, and with {count:d} events that they have not read")
def lose_groups(world: World, count: int) -> None:
    """The consumers run all along, and must create their groups again."""
    backlogs.lose_groups(world.books, world.faults, count)


@when("the consumers start while the stream is moved away")
def start_without_stream(world: World) -> None:
    """Each must create its group all the same. Then the stream is put back, with the old groups."""
    if not world.testbed.target.throwaway:
        raise Skipped(_NEEDS_OWN_STACK)
    backlogs.start_without_stream(world.books, world.faults)


@when("both consumers are {fault:Fault} while Postgres holds up their writes of {count:d} events")
def end_mid_write(world: World, fault: Fault, count: int) -> None:
    """Ends each with as many entries pending as it reads at once."""
    writes.end_consumers_mid_write(world.books, world.faults, count, fault)


@when("each consumer's write of an event is cut off {count:d} times, or for {seconds:g} s")
def cut_writes(world: World, count: int, seconds: float) -> None:
    """Holds up each attempt in Postgres, and ends its connection."""
    cuts = writes.cut_consumers_writes(world.books, world.faults, count, seconds)
    world.notes.evidence.append(f"times that the writes were cut off: {cuts}")


@when("a payment's work is held up at each table in turn, and broken there")
def break_each_write(world: World) -> None:
    """Kills a service at the first write of a transaction, and cuts it off at each further one."""
    world.notes.evidence.append("; ".join(writes.break_each_write(world.books, world.faults)))


@when("the events are put on the stream again, in reverse order")
def deliver_twice(world: World) -> None:
    """Repeats every event of the scenario that the consumers have caught up with."""
    for fields in reversed(world.stream.entries):
        world.stream.add(fields)


@when(
    "the groups get the events of {count:d} payments twice each, in reverse order,"
    " spelt as another ledger might"
)
def deliver_in_reverse(world: World, count: int) -> None:
    """Has the groups skip ledger's own entries, and adds others in their place."""
    redelivery.deliver_in_reverse(world.books, world.faults, count)


@when("these entries are put on the stream, {times:d} times each")
def add_unreadable(world: World, times: int) -> Unreadable:
    """Each row is an entry with one `field` and its `content`. `$integers_as_strings`,
    `$integers_with_a_half` and `$strings_as_numbers` stand for an event that has no other flaw."""
    entries = [
        {row["field"]: redelivery.unreadable(world.books, row["content"])} for row in world.table
    ]
    return Unreadable({world.stream.add(fields): fields for fields in entries * times})


@then("each consumer has copied each unreadable entry to ledgerline:dead")
def set_aside(world: World, unreadable: Unreadable) -> None:
    """The copy has the entry's fields, and also `group` and `entry_id`."""
    redelivery.require_set_aside(world.books, unreadable.entries)


@when("a second stack takes {count:d} payments before its consumers first start")
def pay_before_first_start(world: World, count: int) -> SecondStack:
    """Starts a fresh stack without its consumers, pays, and then starts them."""
    if not world.testbed.target.throwaway:
        raise Skipped(_NEEDS_OWN_STACK)
    launch = replace(world.testbed.launch, hold_back=CONSUMERS)
    stack = world.testbed.target.open(world.cleanup, lambda _: None, launch)
    second = Books(stack, Bank(stack.api()))
    second.bank.book_all(second.bank.purchases(second.bank.open(), count))
    stack.start(CONSUMERS)
    return SecondStack(second)


@then("its books reconcile")
def second_books_reconcile(world: World, second: SecondStack) -> None:
    """The books of the second stack reconcile."""
    reconcile(second.books, deadlines.RECOVERY)
