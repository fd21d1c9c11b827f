"""A stack, with the sources of evidence that the options chose for it."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from ledgerline_support.evidence.calls.lines import LineCounter
from ledgerline_support.evidence.calls.source import CallSource
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.target import Announce, Launch, Target

from .options import Options


@dataclass
class Testbed:
    __test__ = False  # Not for pytest to collect.

    target: Target
    launch: Launch
    stack: Stack
    calls: CallSource


def open_testbed(
    target: Target, options: Options, cleanup: ExitStack, announce: Announce
) -> Testbed:
    launch = Launch(instrumented=options.instrumented)
    stack = target.open(cleanup, announce, launch)
    return Testbed(target, launch, stack, partial(LineCounter, stack))
