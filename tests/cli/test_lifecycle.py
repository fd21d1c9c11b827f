"""However a run starts or ends, it leaves nothing behind."""

import os
import re
import shutil
import signal
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.run.options import Options
from ledgerline_support.targets.stores import throwaway
from ledgerline_support.targets.target import Launch
from tests.commands import ROOT, run, start


@pytest.fixture
def traces():
    """An environment for a run, and a function that lists what that run has left."""
    # Not below pytest's own folder, which the stores' user could not enter.
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)

    def left():
        found = [str(path) for path in folder.iterdir()]
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(folder) in (process.environ().get("TMPDIR", "") + process.cwd()):
                    found.append(process.cmdline())
        return found

    yield {"TMPDIR": str(folder)}, left
    folder.rmdir()


@pytest.fixture
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield str(holder.getsockname()[1])


def frozen_postgres(run_process):
    with suppress(psutil.Error):
        children = psutil.Process(run_process.pid).children()
        return any(it.name() == "postgres" and it.status() == "stopped" for it in children)


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_while_postgres_is_frozen(traces, number, code):
    env, left = traces
    with start("check", "--scenario", "G9/with-postgres-frozen-*", env=env) as process:
        assert wait_until(lambda: frozen_postgres(process), 60)
        assert len(left()) > 10
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == code
    assert "Traceback" not in errors
    wait_until(lambda: not left(), 10)
    assert left() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_during_start_up_of_plain_behave(traces, number):
    env, left = traces
    with start("--tags=@G11", program="behave", env=env, cwd=ROOT) as process:
        # Postgres shows the seed's statement in its command line.
        assert wait_until(lambda: any("COPY" in str(it) for it in left()), 60)
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)
    assert process.returncode != 0
    assert "Traceback" not in errors
    wait_until(lambda: not left(), 10)
    assert left() == []


def test_three_runs_at_once_ignore_each_other_and_stray_variables(traces, closed_port):
    env, left = traces
    nowhere = f"127.0.0.1:{closed_port}"
    env |= {"POSTGRES_DSN": f"postgresql://{nowhere}/x", "REDIS_URL": f"redis://{nowhere}"}
    env |= {
        "HTTP_PROXY": f"http://{nowhere}",
        "http_proxy": f"http://{nowhere}",
        "PGPORT": closed_port,
    }
    env |= {"PGSSLMODE": "require", "PORT": "1", "LEDGER_URL": f"http://{nowhere}"}
    chosen = ["--scenario", "G5/a-flag-takes-*", "--scenario", "G9/killing-ledger-*"]
    runs = [
        start("check", *chosen, env=env),
        start("check", "--stores=native", *chosen, env=env | {"GATEWAY_URL": f"http://{nowhere}"}),
        start("--tags=@G5 and @spoiler", program="behave", env=env, cwd=ROOT),
    ]
    outputs = [process.communicate(timeout=120) for process in runs]
    assert [process.returncode for process in runs] == [0, 0, 0], outputs
    assert left() == []


@pytest.mark.parametrize(
    ("service", "says"),
    [
        ("risk=echo out of $POSTGRES_DSN; exit 3", "risk exited with 3: out of postgresql://"),
        ("risk=no-such-program", "no-such-program: not found"),
        ("seed=echo one; LC_ALL=C cat /bin/sh >/dev/full", "because the disk is full"),
        ("seed=echo disk full; exit 1", "seed exited with 1: disk full"),
    ],
)
def test_what_will_not_start_is_named_with_its_last_words(traces, service, says):
    env, left = traces
    finished = run("check", "--service", service, env=env)
    assert finished.returncode == 2
    [line] = finished.stderr.splitlines()
    assert says in line
    assert "postgresql://" not in line or re.search(r"//ledgerline_[0-9a-f]{8}:\*\*\*@", line)
    assert left() == []


def test_a_store_that_will_not_start_is_named(traces):
    env, left = traces
    with tempfile.TemporaryDirectory() as name:
        fake = Path(name) / "redis-server"
        fake.write_text(
            '#!/bin/sh\n[ "$1" = --version ] && echo v=7.2 && exit\necho no room; exit 1'
        )
        for path in (fake, fake.parent):
            path.chmod(0o755)
        finished = run("check", env=env | {"PATH": f"{name}:{os.environ['PATH']}"})
    assert (finished.returncode, finished.stderr) == (2, "redis exited with 1: no room\n")
    assert left() == []


def test_the_env_file_does_not_outlive_sigkill(traces, tmp_path):
    env, left = traces
    with start("up", "--env-file", file := tmp_path / "stack.env", env=env) as process:
        assert wait_until(file.exists, 120)
        process.kill()
        process.communicate(timeout=60)
    assert list(tmp_path.iterdir()) == []
    wait_until(lambda: not left(), 10)
    assert left() == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs the stores as another user")
def test_a_tmpdir_that_the_stores_cannot_enter_is_named(tmp_path):
    tmp_path.chmod(0o700)
    finished = run("up", env={"TMPDIR": str(tmp_path)})
    [line] = finished.stderr.splitlines()
    assert finished.returncode == 2 and f"cannot enter {tmp_path}. Set TMPDIR" in line


def test_a_disk_with_too_little_room_is_named(monkeypatch):
    monkeypatch.setattr(throwaway, "_NEEDED_MIB", shutil.disk_usage(tempfile.gettempdir()).total)
    with ExitStack() as cleanup, pytest.raises(CannotRun, match="is too full: the stores need"):
        Options(stores="native").target().prepared(cleanup, print)


def test_a_stack_that_runs_for_hours_has_a_small_postgres_cache(cleanup, stack):
    launch = Launch(hold_back=SERVICES, lasting=True)
    lasting = Options(stores="native").target().open(cleanup, print, launch)
    sizes = [it.stores.value("SHOW shared_buffers") for it in (lasting, stack)]
    assert sizes == ["32MB", "128MB"]
