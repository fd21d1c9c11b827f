import os
from contextlib import ExitStack

import pytest
from hypothesis import settings as hypothesis_settings

from ledgerline_support.run.options import Options
from ledgerline_support.run.scene import Fuzzing, Scene
from ledgerline_support.run.testbed import open_testbed
from steps.language.world import World
from tests.mutants.bench import judging

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own stack and options must not steer the tests.
for name in list(os.environ):
    if name.startswith("LEDGERLINE_") or name in ("GATEWAY_URL", "SEED"):
        del os.environ[name]


@pytest.fixture(scope="session")
def testbed():
    """The reference, shared by the tests that leave it as they found it."""
    with ExitStack() as cleanup:
        options = Options(stores="native")
        yield open_testbed(options.target(), options, cleanup, print)


@pytest.fixture(scope="session")
def stack(testbed):
    return testbed.stack


@pytest.fixture(scope="session")
def judge():
    """Runs `ledgerline check` on a patched reference, with the seeding and imports done once."""
    with judging() as judged:
        yield judged


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def world(testbed):
    world = World(Scene(testbed, Fuzzing()))
    with world.cleanup:
        yield world
    world.faults.restore()
    world.chaos.reset()
