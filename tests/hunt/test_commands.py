"""`up --observe` and `hunt`, as their users run them."""

import json
from contextlib import suppress
from subprocess import PIPE

import pytest

from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.ports import reserve_port
from tests.commands import start
from tests.hunt.running import Running, exchange, hunt
from tests.hunt.solver import solve
from tests.hunt.table import first_draw

OWNERS_FLAG = "retry_storm:attempts=3"


@pytest.mark.long
def test_a_hunt_on_an_attached_stack_that_forwards_its_telemetry(cleanup):
    port = reserve_port(cleanup)
    up = Running(cleanup, "up", "--observe", "--forward", f"traces=http://127.0.0.1:{port}")
    assert up.run("chaos", OWNERS_FLAG).returncode == 0
    words = ["--attach", f"--otlp-port={port}", "--force"]
    playing = hunt(cleanup, first_draw("chatty_sanctions"), *words, env=up.variables, stdin=PIPE)

    assert wait_until(lambda: solve(playing.url)[0]["cause"] == "chatty_sanctions", 30, 1)
    trace = solve(playing.url)[0]["trace"]
    assert up.run("trace", trace[:12]).stdout.count("sanctions: POST /screen") >= 4
    counted = up.run("query", "--json", "SELECT count(DISTINCT service) FROM metrics")
    assert json.loads(counted.stdout)["rows"] == [[7]]
    assert up.run("chaos", "clean").returncode == 2

    print("hint", file=playing.process.stdin, flush=True)
    next(line for line in playing.process.stdout if line.startswith("Hint, for 10 points"))
    answer = ["hunt", "answer", "--cause=chatty_sanctions", f"--trace={trace}"]
    assert playing.run(*answer, "--service=sanctions").returncode == 1
    right = playing.run(*answer, "--service=gateway")
    assert right.returncode == 0 and "Score: 70 of 100" in right.stdout

    playing.process.kill()
    assert "Traceback" not in playing.finish()
    assert not playing.file.exists()
    flags = up.run("chaos")
    assert flags.stdout.splitlines()[1:] == [OWNERS_FLAG], flags.stderr


def test_up_ends_quietly_when_the_reader_of_its_logs_leaves():
    with start("up", "--logs") as process:
        try:
            gateway = next(it for it in process.stdout if it.startswith("GATEWAY_URL="))
            next(line for line in process.stdout if "Ctrl-C stops" in line)
            process.stdout.close()
            # A line to log, unless the stack has stopped already.
            with suppress(OSError):
                exchange(f"{gateway.partition('=')[2].strip()}/healthz")
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()
