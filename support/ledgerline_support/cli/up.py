"""`ledgerline up`."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.interrupts import Interrupts
from ledgerline_support.common.text import safe
from ledgerline_support.observatory.remote import VARIABLE
from ledgerline_support.run.options import Options, load_options
from ledgerline_support.stack.parts import last_words
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.target import Exports, Launch, Target

from .env_file import require_ours, write_env_file


@dataclass(frozen=True)
class Extras:
    env_file: Path | None
    logs: bool
    observe: bool
    port: int


def run_stack(typed: dict[str, Any], extras: Extras) -> None:
    options = load_options(**typed)
    options.attach, options.project = False, None
    if extras.env_file:
        require_ours(extras.env_file)
    with until_stopped() as cleanup:
        stack, observatory, problems = _open(options, extras, cleanup)
        variables = stack.addresses.environment() | ({VARIABLE: observatory} if observatory else {})
        print(stack.safe(f"Running {stack.description}."))
        for name, value in variables.items():
            print(stack.safe(f"{name}={value}"))
        if extras.env_file:
            write_env_file(extras.env_file, variables, cleanup)
        if observatory:
            print(f"The observatory is at {observatory}")
        print(f"Open {stack.addresses.urls['gateway']} in a browser. Ctrl-C stops.", flush=True)
        reader_gone = select.poll()
        if extras.logs:
            # With no events asked for, only a pipe whose other end is closed is reported.
            reader_gone.register(sys.stdout, 0)
            for service in SERVICES:
                stack.parts[service].log.echo = _echo(stack, service)
        told: set[str] = set()
        while not reader_gone.poll(500):
            require_running(stack)
            for problem in set(problems()) - told:
                told.add(problem)
                announce(f"Telemetry is not being forwarded: {problem}")
        raise BrokenPipeError


@contextmanager
def until_stopped() -> Iterator[ExitStack]:
    """Ends quietly at Ctrl-C, or when the output's reader leaves, and then cleans up in peace."""
    interrupts = Interrupts()
    with ExitStack() as cleanup, suppress(KeyboardInterrupt):
        try:
            yield cleanup
        except BrokenPipeError:
            # Python flushes standard output as it exits, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        finally:
            interrupts.hold()


def open_to_play(target: Target, exports: Exports | None, cleanup: ExitStack) -> Stack:
    """Unless `exports` is given, a learner's exporters keep their own endpoint."""
    stack = target.open(cleanup, announce, Launch(True, exports, time_zone=None, lasting=True))
    if exports and stack.out_of_reach:
        raise CannotRun(stack.out_of_reach)
    return stack


def require_running(stack: Stack) -> None:
    for part in stack.parts.values():
        if (code := part.exit_code()) is not None:
            raise CannotRun(stack.safe(last_words(part, f"exited with {code}")))


def announce(news: str) -> None:
    print(safe(news), file=sys.stderr)


def _open(
    options: Options, extras: Extras, cleanup: ExitStack
) -> tuple[Stack, str, Callable[[], list[str]]]:
    """The stack, the observatory's address or else nothing, and what hinders forwarding."""
    if not (extras.observe or options.forward):
        return open_to_play(options.target(), None, cleanup), "", list
    # Imported on demand, since they take a good half second.
    from ledgerline_support.evidence.telemetry.collector import Collector
    from ledgerline_support.observatory.observatory import Observatory
    from ledgerline_support.observatory.web.server import serve
    from ledgerline_support.observatory.web.site import Site

    target, url = options.target(), ""
    receiver: Observatory | Collector
    if extras.observe:
        receiver = Observatory(cleanup, options.forward)
        url = serve(Site(receiver).routes, cleanup, extras.port)
        forwarders = receiver.collector.forwarders
    else:
        receiver = Collector(cleanup, forward=options.forward, name_services=True, metric_seconds=2)
        forwarders = receiver.forwarders
    stack = open_to_play(target, receiver.exports, cleanup)
    receiver.watch(stack)
    return stack, url, lambda: [it.problem for it in forwarders if it.problem]


def _echo(stack: Stack, name: str) -> Callable[[bytes], None]:
    def echo(chunk: bytes) -> None:
        lines = stack.safe(chunk.decode(errors="replace")).splitlines()
        with suppress(BrokenPipeError):
            print("".join(f"{name:<9} | {line}\n" for line in lines), end="", flush=True)

    return echo
