"""Generated and hostile requests."""

from ledgerline_support.client.cases import Cases
from ledgerline_support.goals.transaction.fuzzing import FuzzSession
from ledgerline_support.goals.transaction.hostile import send_hostile_bodies
from steps.language.gherkin import then, when
from steps.language.world import World


@when("schemathesis sends {count:d} valid and invalid requests")
def fuzz(world: World, count: int) -> FuzzSession:
    session = FuzzSession.run(world.books, world.scene.examples(count), world.scene.fuzz_seed)
    world.notes.evidence.append(session.summary())
    return session


@then("none gets a 5xx, an undocumented status or an answer outside the envelope")
def within_the_contract(world: World, session: FuzzSession) -> None:
    session.require_no_server_error()


@then("no invalid body is accepted, and no valid one is called invalid")
def validated(world: World, session: FuzzSession) -> None:
    session.require_right_validation()


@when("a payment and a new account are each sent with")
def hostile(world: World) -> Cases:
    return send_hostile_bodies(world.bank, world.table)
