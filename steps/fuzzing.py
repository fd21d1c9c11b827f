"""Generated and hostile requests."""

from ledgerline_support.fuzzing.hostile import send_hostile_bodies
from ledgerline_support.fuzzing.session import FuzzSession
from ledgerline_support.gherkin import then, when
from ledgerline_support.world import World


@when("schemathesis sends {count:d} valid and invalid requests")
def fuzz(world: World, count: int) -> None:
    world.evidence.append(world.keep(FuzzSession.run(world, world.examples(count))).summary())


@then("none gets a 5xx, an undocumented status or an answer outside the envelope")
def within_the_contract(world: World) -> None:
    world.recall(FuzzSession).require_no_server_error()


@then("no invalid body is accepted, and no valid one is called invalid")
def validated(world: World) -> None:
    world.recall(FuzzSession).require_right_validation()


@when("a payment and a new account are each sent with")
def hostile(world: World) -> None:
    send_hostile_bodies(world)
