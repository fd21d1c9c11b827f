"""The round in the terminal that started it."""

import os
import re
import select
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.text import safe

from .draw import LEVELS
from .faults import CAUSES
from .game import Game

_HELP = """\
  answer SERVICE CAUSE [TRACE]   name the fault, and a trace that shows it; or `answer nothing`
  causes                         list the possible causes
  hint                           take a hint, which costs points
  reveal                         give up, and see the answer
  quit                           stop everything, as Ctrl-C does"""
_COMMANDS = ("answer", "causes", "hint", "reveal", "quit", "help")
_PAUSE = 0.25


def briefing(game: Game, url: str) -> str:
    complaints = "".join(f'  {it.who}: "{it.words}"\n' for it in game.draw.complaints)
    return (
        f"\nA complaint has come in.\n\n{complaints}\n{LEVELS[game.draw.level]} "
        f"Look for what has changed at {url}\nAnswer there, or here:\n{_HELP}"
    )


def converse(game: Game, check: Callable[[], None]) -> None:
    """Until `quit`. Moves made elsewhere show here too. `check` is called all along."""
    keyboard, shown, due = _Keyboard(), 0, True
    while True:
        for reply in game.replies[shown:]:
            shown, due = shown + 1, True
            print(f"\n{safe(reply.text)}")
            if game.debriefs:
                print("The stack runs on, so that you can look again. `quit` or Ctrl-C stops it.")
        if due:
            print("hunt> " if keyboard.is_a_person else "", end="", flush=True)
        check()
        line = keyboard.line()
        due = line is not None
        try:
            if line and not _obey(game, line):
                return
        except CannotRun as refusal:
            print(safe(str(refusal)))


def _obey(game: Game, line: str) -> bool:
    """False for `quit`. A line is understood with the options of the commands too."""
    words = [it for it in re.split(r"[\s=]+", line.lower()) if it and not it.startswith("--")]
    match [it for it in words if it not in ("ledgerline", "hunt")]:
        case ["quit" | "exit", *_]:
            return False
        case ["answer", *said]:
            service = next((it for it in said if it in SERVICES), "")
            trace = next((it for it in said if re.fullmatch("[0-9a-f]{6,}", it)), "")
            others = [it for it in said if it not in (service, trace)]
            if len(others) > 1 and not service:
                service = others.pop(0)
            game.answer(service, "_".join(others), trace)
        case ["hint", *_]:
            game.hint()
        case ["reveal", *_]:
            game.reveal()
        case ["causes", *_]:
            print(
                textwrap.indent("\n".join(f"{n:<21}{it.label}" for n, it in CAUSES.items()), "  ")
            )
        case ["help" | "?", *_]:
            print(_HELP)
        case [other, *_]:
            raise unknown("command", other[:60], _COMMANDS)
    return True


class _Keyboard:
    """Reads without blocking, and does without input that is closed or is another job's."""

    def __init__(self) -> None:
        self._open = sys.stdin is not None
        self.is_a_person = self._open and sys.stdin.isatty()
        self._typed = b""

    def line(self) -> str | None:
        if b"\n" not in self._typed:
            self._read()
        if b"\n" not in self._typed:
            return None
        line, _, self._typed = self._typed.partition(b"\n")
        return line.decode(errors="replace")

    def _read(self) -> None:
        if not self._open or self._in_background():
            time.sleep(_PAUSE)
        elif select.select([0], [], [], _PAUSE)[0] and not self._in_background():
            more = b""
            with suppress(OSError):
                more = os.read(0, 4096)
            self._open = bool(more)
            self._typed = self._typed[-4096:] + (more or b"\n")

    def _in_background(self) -> bool:
        """Reading the terminal would then suspend the process, and the traffic with it."""
        with suppress(OSError):
            return os.tcgetpgrp(0) != os.getpgrp()
        return False
