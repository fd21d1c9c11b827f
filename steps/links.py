"""Connections that break while both ends live, and schedules of faults."""

from collections.abc import Callable, Iterable

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.client.cases import Cases
from ledgerline_support.goals.containment import link_faults, ordeal, schedules, wear
from ledgerline_support.goals.containment.redelivery import Unreadable
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.links import LINK_FAULTS, LinkFault
from steps.language.gherkin import given, listed, then, vocabulary, when
from steps.language.world import World

_SERVICE = f"(?:{'|'.join(SERVICES)})"
_FAULT = f"(?:{'|'.join(LINK_FAULTS)})"
_DROPS: dict[str, Callable[[Books, Faults], Cases | Unreadable | None]] = {
    "the gateway's reply to a payment, which is then repeated with its key": link_faults.lose_reply,
    "in turn each reply from Postgres to a consumer's write": link_faults.lose_each_reply,
    "the reply in which Redis hands each consumer an event": link_faults.lose_delivery,
    "each consumer's request to set an unreadable entry aside": link_faults.lose_dead_letter,
}
_MISHAPS = ("their callers hang up", "their connections to Postgres are cut")


def _choices(words: Iterable[str]) -> str:
    return " or ".join(f"`{it}`" for it in words)


vocabulary("Message", "|".join(_DROPS), says=_choices(_DROPS))
vocabulary("Callers", f"{_SERVICE}(?:(?:, | and ){_SERVICE})*", listed, says="one or more services")
vocabulary(
    "LinkFaults",
    f"{_FAULT}(?:(?:, | and ){_FAULT})*",
    listed,
    says=f"one or more of {_choices(LINK_FAULTS)}",
)
vocabulary("Keyed", "a|no", lambda word: word == "a", says="`a` or `no`")
vocabulary("Mishap", "|".join(_MISHAPS), says=_choices(_MISHAPS))


@given("a proxy on every link from {services:Callers}")
def behind_links(world: World, services: list[Service]) -> None:
    """Restarts these services with a proxy in place of each service or store that they call."""
    world.cleanup.enter_context(link_faults.rerouted(world.books, world.faults, services))


@when("a link {faults:LinkFaults}, once under each of these calls")
def meet_faults(world: World, faults: list[LinkFault]) -> Cases:
    """Each row's `call` meets each fault on the link `from` one part `to` another."""
    return link_faults.meet_each_fault(world.books, world.faults, faults, world.table)


@when("the reply to the commit of a payment with {keyed:Keyed} key is dropped")
def lose_commit(world: World, keyed: bool) -> Cases:
    """Postgres commits the booking, and ledger's connection closes before it is told so."""
    cases, answer = Cases(), link_faults.lose_reply_to_commit(world.books, world.faults, keyed)
    cases.add(answer, "201 or 503 or 504", call="a payment", fault="no reply to its commit")
    return cases


@when("a link drops {message:Message}")
def drop(world: World, message: str) -> Cases | Unreadable | None:
    """Drops a message that the suite first provokes, and closes its connection."""
    return _DROPS[message](world.books, world.faults)


@when("{count:d} payments with keys wait for a lock, and {mishap:Mishap}")
def break_waiting(world: World, count: int, mishap: str) -> None:
    """Breaks one payment on each account at a time, half at ledger and half at the gateway."""
    hang_up = mishap.endswith("hang up")
    broken = wear.break_waiting_payments(world.books, world.faults, count, hang_up=hang_up)
    world.notes.evidence.append(f"broken while they waited in Postgres: {broken}")


@when("{count:d} faults of up to {seconds:g} s strike under {rate:d} requests a second")
def undergo(world: World, count: int, seconds: float, rate: int) -> ordeal.Outcome:
    """Plays a schedule that is drawn from the fuzzing seed, and shrinks it if it fails."""
    schedule = schedules.draw(world.scene.fuzz_seed, count, seconds, world.faults.links)
    world.notes.evidence.append(f"schedule: {schedules.describe(schedule[:20])}")
    return ordeal.undergo(world.faults, world.notes, schedule, rate)


@then("each request got its usual answer, 503 or 504, and all was right 10 s after the last fault")
def came_through(world: World, outcome: ordeal.Outcome) -> None:
    """All calls succeeded again, booked keys were remembered, and the books reconciled."""
    if outcome.failure:
        raise outcome.failure
