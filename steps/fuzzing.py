"""Generated and hostile requests."""

from dataclasses import dataclass

from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import Failure
from ledgerline_support.goals.transaction.hostile import send_hostile_bodies
from steps.language.gherkin import given, then, when
from steps.language.world import World


class Demands(dict[str, str]):
    """What each of Schemathesis's checks asks for, by its name."""


@dataclass
class Fuzzed:
    failure: Failure | None


@given("these checks of Schemathesis")
def checks(world: World) -> Demands:
    """Names each `check` that generated requests must pass, and says what it `demands`."""
    return Demands({row["check"]: row["demands"] for row in world.table})


@when("Schemathesis sends at least {count:d} valid and invalid requests to the seven services")
def fuzz(world: World, count: int, demands: Demands) -> Fuzzed:
    """Tries every call but `PUT /api/chaos`, until a request fails a check."""
    # Imported here, since Schemathesis takes half a second to load.
    from ledgerline_support.goals.transaction.fuzzing import Fuzzer

    booking_id = world.stack.manifest.sample_transaction_ids[0]
    fuzzer = Fuzzer(world.bank, booking_id, demands, world.scene.fuzz_seed)
    fuzzed = Fuzzed(fuzzer.run(world.scene.examples(count)))
    world.notes.evidence.append(fuzzer.summary())
    return fuzzed


@then("no request fails a check")
def none_fails(world: World, fuzzed: Fuzzed) -> None:
    """Otherwise it shows the smallest request that fails in the same way."""
    if fuzzed.failure:
        raise fuzzed.failure


@when("a payment and a new account are each sent with")
def hostile(world: World) -> Cases:
    """Puts each `hostility` in place of one field's value, in a body that is otherwise valid."""
    return send_hostile_bodies(world.bank, world.table)
