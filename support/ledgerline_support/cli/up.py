"""`ledgerline up`."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ledgerline_contracts import SERVICES

from ..errors import CannotRun
from ..interrupts import Interrupts
from ..settings import load_settings
from ..stacks.addresses import Addresses
from ..stacks.parts import last_words
from ..stacks.stack import Stack
from ..stacks.targets import open_stack
from ..text import meaningful_lines, safe


def run_stack(target: dict[str, Any], env_file: Path | None, logs: bool) -> None:
    # A learner's exporters keep their own endpoint, as under --instrumented.
    settings = load_settings(**target, instrumented=True)
    settings.attach, settings.project = False, None
    if env_file:
        _require_ours(env_file)
    interrupts = Interrupts()
    with ExitStack() as cleanup, suppress(KeyboardInterrupt):
        stack = open_stack(settings, cleanup, lambda it: print(safe(it), file=sys.stderr))
        cleanup.callback(interrupts.hold)
        print(stack.safe(f"Running {stack.description}."))
        for name, value in stack.addresses.environment().items():
            print(stack.safe(f"{name}={value}"))
        if env_file:
            cleanup.callback(env_file.unlink, missing_ok=True)
            _write(env_file, stack.addresses)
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


def _require_ours(path: Path) -> None:
    """The file is replaced and later removed, so it must hold nothing but an earlier run's."""
    if not path.parent.is_dir():
        raise CannotRun(f"Cannot write {path}: there is no such folder.")
    if path.exists():
        names = [line.partition("=")[0] for _, line in meaningful_lines(path)]
        ours = list(Addresses(dict.fromkeys(SERVICES, ""), "", "").environment())
        if not path.is_file() or (path.stat().st_size and names != ours):
            raise CannotRun(f"{path} exists and was not written by `ledgerline up`.")
        path.unlink()


def _write(path: Path, addresses: Addresses) -> None:
    """Appears whole, and readable by its owner alone, since it holds the passwords."""
    try:
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.writelines(f"{name}={value}\n" for name, value in addresses.environment().items())
        Path(file.name).replace(path)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
