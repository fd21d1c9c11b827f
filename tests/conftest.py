import os
from contextlib import ExitStack

import pytest
from hypothesis import settings as hypothesis_settings

from ledgerline_support.settings import Settings
from ledgerline_support.stacks.targets import open_stack
from ledgerline_support.world import World

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own stack and options must not steer the tests.
for name in list(os.environ):
    if name.startswith("LEDGERLINE_") or name in ("GATEWAY_URL", "SEED"):
        del os.environ[name]


@pytest.fixture(scope="session")
def stack():
    """The reference, shared by the tests that leave it as they found it."""
    with ExitStack() as cleanup:
        yield open_stack(Settings(stores="native"), cleanup, print)


@pytest.fixture
def world(stack):
    world = World(stack, Settings())
    with world.cleanup:
        yield world
    world.faults.restore()
    world.chaos.reset()
