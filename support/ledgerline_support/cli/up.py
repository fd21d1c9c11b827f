"""`ledgerline up`."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.interrupts import Interrupts
from ledgerline_support.common.text import safe
from ledgerline_support.run.options import load_options
from ledgerline_support.stack.parts import last_words
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.target import Launch

from .env_file import require_ours, write_env_file


def run_stack(target: dict[str, Any], env_file: Path | None, logs: bool) -> None:
    # A learner's exporters keep their own endpoint, as under --instrumented.
    options = load_options(**target)
    options.attach, options.project = False, None
    if env_file:
        require_ours(env_file)
    interrupts = Interrupts()
    with ExitStack() as cleanup, suppress(KeyboardInterrupt):
        stack = options.target().open(
            cleanup, lambda it: print(safe(it), file=sys.stderr), Launch(instrumented=True)
        )
        cleanup.callback(interrupts.hold)
        print(stack.safe(f"Running {stack.description}."))
        for name, value in stack.addresses.environment().items():
            print(stack.safe(f"{name}={value}"))
        if env_file:
            write_env_file(env_file, stack.addresses.environment(), cleanup)
        print(f"Open {stack.addresses.urls['gateway']} in a browser. Ctrl-C stops.", flush=True)
        for service in SERVICES if logs else ():
            stack.parts[service].log.echo = _echo(stack, service)
        _watch(stack)


def _watch(stack: Stack) -> None:
    while True:
        time.sleep(0.5)
        for part in stack.parts.values():
            if (code := part.exit_code()) is not None:
                raise CannotRun(stack.safe(last_words(part, f"exited with {code}")))


def _echo(stack: Stack, name: str) -> Callable[[bytes], None]:
    def echo(chunk: bytes) -> None:
        lines = stack.safe(chunk.decode(errors="replace")).splitlines()
        print("".join(f"{name:<9} | {line}\n" for line in lines), end="", flush=True)

    return echo
