"""Runs each load tool at a given rate, pinned to one core."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
BODY = '{"from_account":1,"to_account":2,"amount_cents":1250}'
WARMUP = 1
HOW_TO_GET = {
    "nginx": "apt-get install nginx",
    "taskset": "apt-get install util-linux",
    "k6": "micromamba create -p DIR -c conda-forge k6, and put DIR/bin on PATH",
    "locust": "pip install locust, in a virtual environment whose bin/ is on PATH",
}


def is_installed(program):
    if shutil.which(program) is None:
        print(f"{program} is not on PATH. To get it: {HOW_TO_GET[program]}", file=sys.stderr)
        return False
    return True


def pinned(command, *, server=False):
    """Every client gets the same core, and the server another."""
    core = sorted(os.sched_getaffinity(0))[1 if server else 0]
    return ["taskset", "--cpu-list", str(core), *map(str, command)]


def run_ours(url, rate, duration):
    return json.loads(_run([sys.executable, HERE / "one_run.py"], url, rate, duration))


def run_k6(url, rate, duration, users, **go_settings):
    quiet = ["--no-usage-report", "--quiet", "--no-thresholds", "--no-summary", "--address="]
    _run(["k6", "run", *quiet, HERE / "k6.js"], url, rate, duration, USERS=users, **go_settings)


def run_locust(url, rate, duration, users):
    command = ["locust", "-f", HERE / "locustfile.py", "--headless", "--only-summary", "-H", url]
    _run([*command, "-u", users, "-r", users, "-t", duration], url, rate, duration)


def _run(command, url, rate, duration, **extra):
    settings = {"URL": url, "RATE": rate, "DURATION": duration, "WARMUP": WARMUP, "BODY": BODY}
    # A bare environment, so that no proxy or K6_* variable sends anything elsewhere.
    env = {"PATH": os.environ["PATH"], "HOME": Path.home(), **settings, **extra}
    done = subprocess.run(
        pinned(command),
        env={name: str(value) for name, value in env.items()},
        capture_output=True,
        text=True,
        timeout=duration + 60,
    )
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout
