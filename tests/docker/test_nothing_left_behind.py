from signal import SIGINT, SIGKILL, SIGTERM

import pytest

from tests.docker.runs import Run

pytestmark = pytest.mark.docker


@pytest.mark.parametrize("moment", ["starting", "ready"])
@pytest.mark.parametrize("signal", [SIGINT, SIGTERM, SIGKILL], ids=lambda it: it.name)
@pytest.mark.parametrize("target", ["stores", "compose"])
def test_a_signal_leaves_nothing(cleanup, exported, target, signal, moment):
    run = Run(cleanup, "up", f"--{target}", exported.file if target == "compose" else "docker")
    if moment == "ready":
        run.await_ready()
    else:
        run.await_first_container()
    run.process.send_signal(signal)
    assert "Traceback" not in run.finish()
    assert run.leftovers() == []
