"""Runs the product as its users do."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def start(*words, program="ledgerline", env=None, **options):
    return subprocess.Popen(
        [BIN / program, *map(str, words)],
        env={**os.environ, "LEDGERLINE_STORES": "native", **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def read_until(process, words):
    lines = []
    while words not in (lines or [""])[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], "".join(lines) + process.stderr.read()
    return lines


def run(*words, timeout=300, **options):
    with start(*words, **options) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def check(folder, *words, **options):
    """The finished `ledgerline check`, with its report.json as `.report`."""
    finished = run("check", "--report", folder, *words, **options)
    written = Path(folder) / "report.json"
    finished.report = json.loads(written.read_text()) if written.exists() else None
    return finished
