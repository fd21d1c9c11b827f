"""The eight command lines of a stack: the reference's, with replacements, or a Procfile's."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.text import meaningful_lines

NAMES = (*SERVICES, "seed")


@dataclass(frozen=True)
class Commands:
    description: str
    # Shell command lines, by name. A name that is missing here is the reference's.
    own: dict[str, str]
    folder: Path | None = None

    def of(self, name: str, instrumented: bool = False) -> list[str]:
        if name in self.own:
            return ["/bin/sh", "-c", self.own[name]]
        package = "ledgerline_instrumented" if instrumented else "ledgerline_reference"
        return [sys.executable, "-P", "-m", package, name]


def reference_with(replacements: list[str]) -> Commands:
    own: dict[str, str] = {}
    for replacement in replacements:
        _add(own, replacement, "=", "--service")
    replaced = ", ".join(f"{name}={shlex.quote(line)}" for name, line in own.items())
    return Commands(f"the reference with {replaced}" if own else "the reference", own)


def read_procfile(path: Path) -> Commands:
    own: dict[str, str] = {}
    for number, line in meaningful_lines(path):
        _add(own, line, ":", f"{path}, line {number}")
    if missing := [name for name in NAMES if name not in own]:
        raise CannotRun(
            f"{path} has no line for {', '.join(missing)}. "
            "To replace only some services, use --service NAME=COMMAND."
        )
    return Commands(f"the Procfile {path}", own, path.resolve().parent)


def _add(commands: dict[str, str], entry: str, separator: str, where: str) -> None:
    name, _, command = (part.strip() for part in entry.partition(separator))
    if not command or "\0" in command:
        raise CannotRun(f"{where}: expected NAME{separator}COMMAND, not {entry!r}.")
    if name.lower() not in NAMES:
        raise CannotRun(f"{where}: {unknown('service', name, NAMES)}")
    if name.lower() in commands:
        raise CannotRun(f"{where}: {name} is given twice.")
    commands[name.lower()] = command
