"""This checkout's times as ratios to those of the last release, taken in turns in one run."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.commands import BIN, ROOT, run
from tests.docker.projects import STAND_INS

from .timing import timed

RELEASE = "c348d71"
RUNS = {
    "default": [],
    "full": ["--full"],
    "docker": ["--stores=docker"],
    "compose": ["--compose", "{}/compose.yaml"],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", default=list(RUNS), help=", ".join(RUNS))
parser.add_argument("--repeats", type=int, default=1)
options = parser.parse_args()


def install_release(folder):
    subprocess.run([BIN / "uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    install = [BIN / "uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, f"git+{ROOT.as_uri()}@{RELEASE}"], check=True)
    return folder / "bin/ledgerline"


def words_for(name, program, project):
    words = [word.format(project) for word in RUNS[name]]
    if name in ("docker", "compose"):
        subprocess.run([ROOT / ".ci/stand-in-images"], check=True)
        os.environ.update(STAND_INS)
    if name == "compose":
        run("export", "compose", project, program=program)
        timed("check", *words, "--tags=@G11", program=program)
    return words


with ExitStack() as cleanup:
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    programs = [install_release(folder / "release"), BIN / "ledgerline"]
    print(f"| Run | {RELEASE} | Now | Ratio |\n|---|---|---|---|")
    for name in options.names:
        sides = [(it, words_for(name, it, folder / str(n))) for n, it in enumerate(programs)]
        turns = [
            [timed("check", *words, program=program) for program, words in sides]
            for _ in range(options.repeats)
        ]
        then, now = map(statistics.median, zip(*turns, strict=True))
        print(f"| {name} | {then:.0f} s | {now:.0f} s | {now / then:.2f} |", flush=True)
