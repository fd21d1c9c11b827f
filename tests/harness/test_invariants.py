"""A rule that stops holding fails once, at the next look."""

from contextlib import ExitStack

import pytest

from ledgerline_contracts import preset
from ledgerline_contracts.events import CHAOS_KEY, STREAM
from ledgerline_support.common.errors import Failure
from ledgerline_support.goals.invariants import require_invariants
from ledgerline_support.run.options import Options
from ledgerline_support.run.scene import Fuzzing, Scene
from ledgerline_support.run.testbed import open_testbed
from steps.language.world import World


@pytest.fixture(scope="module")
def own_world():
    """These tests damage their stack."""
    with ExitStack() as cleanup:
        options = Options(stores="native")
        world = World(Scene(open_testbed(options.target(), options, cleanup, print), Fuzzing()))
        world.chaos.set(preset("clean"))
        require_invariants(world.stack)
        yield world


def lose_a_cent(world):
    sql = "UPDATE accounts SET balance_minor = balance_minor - 1 WHERE id = %s RETURNING id"
    world.stores.rows(sql, [world.bank.open().id])


@pytest.mark.parametrize(
    ("rule", "damage"),
    [
        ("pay.balance-sum", lose_a_cent),
        ("event.never-trimmed", lambda it: it.stores.redis.xtrim(STREAM, 0, approximate=False)),
        ("key.no-expiry", lambda it: it.stores.postgres.execute("DELETE FROM ledger_keys")),
        ("chaos.version", lambda it: it.stores.redis.delete(CHAOS_KEY)),
    ],
)
def test_a_lapse_is_reported_once_with_its_rule(own_world, rule, damage):
    require_invariants(own_world.stack)
    damage(own_world)
    require_invariants(own_world.stack, excused=[rule])
    with pytest.raises(Failure, match=rule):
        require_invariants(own_world.stack)
    require_invariants(own_world.stack)
