"""The eight command lines of a stack: the reference's, with replacements, or a Procfile's."""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.layout import OWN_CONTRACTS
from ledgerline_support.common.text import meaningful_lines

from .in_container import require_no_container_line
from .redirection import guarded

NAMES = (*SERVICES, "seed")
_REFERENCE, _INSTRUMENTED = "ledgerline_reference", "ledgerline_instrumented"


@dataclass(frozen=True)
class Commands:
    description: str
    # Shell command lines, by name. A name that is missing here is the reference's.
    own: dict[str, str]
    folder: Path | None = None
    # The names on a Procfile's other lines.
    left_out: tuple[str, ...] = ()

    def of(self, name: str, instrumented: bool = False) -> list[str]:
        package = _INSTRUMENTED if instrumented else _REFERENCE
        if name not in self.own:
            return [sys.executable, "-P", "-m", package, name]
        line = self.own[name]
        if self.is_reference(name):
            line = re.sub(rf"(-m\s*){_REFERENCE}\b", rf"\1{package}", line)
        return ["/bin/sh", "-c", guarded(line)]

    def is_reference(self, name: str) -> bool:
        """Whether it runs the installed reference. A copy of that is its owner's work."""
        if name not in self.own:
            return True
        line = self.own[name]
        module = re.search(rf"\s-m\s*({_REFERENCE}|{_INSTRUMENTED})\s+{name}\b", line)
        if not module or re.search(r"\bcd\s|PYTHONPATH=|--directory|--project", line):
            return False
        return not any(
            (self.folder or Path()).joinpath(it).is_dir() for it in {_REFERENCE, module[1]}
        )


def reference_variables() -> dict[str, str]:
    """Makes the reference import the suite's own contracts, whichever others are installed."""
    paths = filter(None, [str(OWN_CONTRACTS), os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(paths)}


def reference_with(replacements: list[str]) -> Commands:
    own: dict[str, str] = {}
    for replacement in replacements:
        name, command = _split(replacement, "=", "--service")
        _add(own, name, command, "--service")
    replaced = ", ".join(f"{name}={shlex.quote(line)}" for name, line in own.items())
    return Commands(f"the reference with {replaced}" if own else "the reference", own)


def read_procfile(path: Path) -> Commands:
    own: dict[str, str] = {}
    others: dict[str, str] = {}
    for number, line in meaningful_lines(path):
        where = f"{path}, line {number}"
        name, command = _split(line, ":", where)
        if name.lower() in NAMES:
            _add(own, name, command, where)
        else:
            others[name] = where
    if missing := [name for name in NAMES if name not in own]:
        for name, where in others.items():
            if get_close_matches(name.lower(), missing):
                raise CannotRun(f"{where}: {unknown('service', name, missing)}")
        raise CannotRun(
            f"{path} has no line for {', '.join(missing)}. "
            "To replace only some services, use --service NAME=COMMAND."
        )
    return Commands(f"the Procfile {path}", own, path.resolve().parent, tuple(others))


def _split(entry: str, separator: str, where: str) -> tuple[str, str]:
    name, _, command = (part.strip() for part in entry.partition(separator))
    if not command or "\0" in command or not re.fullmatch(r"[\w.-]+", name):
        raise CannotRun(f"{where}: expected NAME{separator}COMMAND, not {entry!r}.")
    return name, command


def _add(commands: dict[str, str], name: str, command: str, where: str) -> None:
    if name.lower() not in NAMES:
        raise CannotRun(f"{where}: {unknown('service', name, NAMES)}")
    if name.lower() in commands:
        raise CannotRun(f"{where}: {name} is given twice.")
    if name.lower() != "seed":
        require_no_container_line(name, command)
    commands[name.lower()] = command
