"""Outages and crashes."""

from dataclasses import dataclass
from itertools import cycle, islice

from ledgerline_contracts import SERVICES, deadlines, operations
from ledgerline_contracts.services import DOWNSTREAM
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.text import ms
from ledgerline_support.goals.containment import crashes, outages, payments
from ledgerline_support.goals.containment.held_writes import without_rates_or_writes
from ledgerline_support.goals.containment.outages import CALL_NAMES, UsualCalls
from ledgerline_support.stack.faults import Fault
from ledgerline_support.stack.parts import STORES
from steps.language.gherkin import given, listed, then, vocabulary, when
from steps.language.world import World

_GROUPS = {
    "all seven services": SERVICES,
    "the six services behind the gateway": DOWNSTREAM,
    "each part in turn": (*SERVICES, *STORES),
}
_PART = f"(?:{'|'.join(SERVICES)}|Postgres|Redis)"
_CALL = f"(?:{'|'.join(CALL_NAMES)})"
vocabulary(
    "Victims",
    f"(?:{'|'.join(_GROUPS)}|{_PART}(?:(?:, | and ){_PART})*)",
    lambda words: list(_GROUPS.get(words) or listed(words.lower())),
    says="one or more services or stores, or " + " or ".join(f"`{it}`" for it in _GROUPS),
)
vocabulary("Away", f"everything|{_PART}", str.lower, says="a service, a store or `everything`")
vocabulary(
    "Calls",
    f"all other calls|{_CALL}(?:(?:, | and ){_CALL})*",
    listed,
    says=f"one or more of {', '.join(CALL_NAMES)}; or `all other calls`",
)
vocabulary(
    "Times",
    "once|[0-9]+ times in all",
    lambda words: 1 if words == "once" else int(words.split()[0]),
    says="`once`, or such as `20 times in all`",
)


@dataclass
class UsualTime:
    seconds: float


@when("{parts:Victims} is {fault:Fault}")
@when("{parts:Victims} are {fault:Fault}")
def inflict(world: World, parts: list[str], fault: Fault) -> None:
    """Stops these parts politely, kills them, or freezes them with their connections open."""
    for part in parts:
        world.faults.inflict(part, fault)


@when("{what:Away} is brought back")
def restore(world: World, what: str) -> None:
    """Thaws or starts this part, or `everything` that is away, and waits until it answers."""
    world.faults.restore(*([] if what == "everything" else [what]))


@when("{parts:Victims} is {fault:Fault} for {seconds:g} s")
@when("{parts:Victims} are {fault:Fault} for {seconds:g} s")
def outage(world: World, parts: list[str], fault: Fault, seconds: float) -> None:
    """Once all has recovered from the last, an outage during which the usual calls are made."""
    outages.outage(world.books, world.faults, parts, fault, seconds)


@when("{count:d} payments are made")
def pay(world: World, count: int) -> None:
    """Books purchases on the scenario's accounts, a few at a time and every other with a key."""
    payments.book_many(world.bank, count)


@when("{count:d} payments are sent straight to ledger")
def pay_at_ledger(world: World, count: int) -> None:
    """Books purchases in the same way, without the gateway."""
    payments.book_many(world.bank, count, operations.LEDGER_PAY)


@when("the usual calls are made while {parts:Victims} is {fault:Fault}")
@when("the usual calls follow {crowd:d} foreign payments while {parts:Victims} is {fault:Fault}")
def calls_during_fault(world: World, parts: list[str], fault: Fault, crowd: int = 0) -> UsualCalls:
    """Makes payments, foreign payments and the five reads, before the fault and during it."""
    calls = outages.calls_during(world.books, world.faults, parts, fault, crowd)
    world.notes.evidence.append(calls.summary())
    return calls


@then("{calls:Calls} get {statuses} within {seconds:g} s")
def calls_fail(
    world: World, usual: UsualCalls, calls: list[str], statuses: str, seconds: float
) -> None:
    """These of the usual calls got this answer, and so soon, during the fault."""
    usual.require_failed(calls, statuses, seconds)


@then("{calls:Calls} succeed")
def calls_succeed(world: World, usual: UsualCalls, calls: list[str]) -> None:
    """These of the usual calls succeeded during the fault. `all other calls` names the rest."""
    usual.require_succeeded(calls)


@then("all calls succeed again within {seconds:g} s")
def recovers(world: World, seconds: float) -> None:
    """The usual calls all succeed with no further restart, and the checks still refuse."""
    outages.require_recovery(world.bank, seconds)
    with outages.Refusals(world.books).required("once all is back"):
        pass


@when("the configuration is put twice, with {seconds:g} s for each change")
def put_again(world: World, seconds: float) -> Figures:
    """Puts the clean configuration, and gives the `number of changes that a service missed`."""
    missed = Figure.of_breaches(lambda: outages.change_configuration(world.chaos, seconds))
    return Figures({"number of changes that a service missed": missed})


@given("the usual time of a payment")
def usual_time(world: World) -> UsualTime:
    """Times three payments in a foreign currency, one after another."""
    return UsualTime(outages.median_payment(world.bank, 3))


@when("{count:d} payments are timed")
def time_payments(world: World, usual: UsualTime, count: int) -> Figures:
    """Gives the `delay of a payment`: their median less the usual time, in ms."""
    delay = outages.median_payment(world.bank, count) - usual.seconds
    look = "what ledger waits for between its commit and its answer, and what fx waits for"
    detail = f"ms over the usual {ms(usual.seconds)}"
    margin = deadlines.REDIS_WAIT / 3
    return Figures({"delay of a payment": Figure(round(delay * 1000), detail, look, margin)})


@when("{count:d} payments are timed while Redis lacks the rates and holds up writes")
def time_payments_without_writes(world: World, usual: UsualTime, count: int) -> Figures:
    """Gives the `delay of a payment` in the same way."""
    with without_rates_or_writes(world.faults):
        return time_payments(world, usual, count)


@when("a payment is held up for {seconds:g} s at sanctions, and then as long at risk")
def hold_up_checks(world: World, seconds: float) -> Cases:
    """Freezes the one and then the other while a payment is on its way."""
    return Cases.of([outages.hold_up_both_checks(world.bank, world.faults, seconds)])


@when("{parts:Victims} is killed and started again {count:Times} under {rate:d} payments a second")
def kill_under_load(world: World, parts: list[str], count: int, rate: int) -> Cases:
    """Kills them amid bursts of payments, two at a time, and hands on the payments' answers."""
    victims = list(islice(cycle(parts), count))
    pairs = [list(dict.fromkeys(victims[start : start + 2])) for start in range(0, count, 2)]
    traffic = crashes.kill_under_load(world.bank, world.faults, world.notes, pairs, rate)
    if "gateway" not in parts:
        traffic.require_all_answered()
    return Cases.of(attempt.answer for attempt in world.bank.journal if attempt.answer)


@when("each key that was booked is repeated")
def repeat_keys(world: World) -> None:
    """Repeats them until each gets 201. The books then show whether it was the first booking."""
    crashes.repeat_booked_keys(world.bank)
