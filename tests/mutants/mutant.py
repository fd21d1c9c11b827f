"""A mutant is a small patch to a copy of the reference, and the scenarios that must catch it."""

import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from ledgerline_support.common.layout import package_folder
from ledgerline_support.targets.processes.commands import NAMES

# Saves each patch from bringing its own imports.
PRELUDE = "import asyncio, json, os, random, re, time\n"


@dataclass(frozen=True)
class Edit:
    """`file` is below ledgerline_reference, or below ledgerline_contracts if it says contracts/."""

    file: str
    old: str
    new: str

    def place(self):
        if self.file.startswith("contracts/"):
            return "ledgerline_contracts", self.file.removeprefix("contracts/")
        return "ledgerline_reference", self.file

    def apply_to(self, text):
        found = text.count(self.old)
        assert found == 1, f"{self.file} has {self.old!r} {found} times, not once"
        return text.replace(self.old, self.new)


def before(file, anchor, code):
    """Puts the lines of `code` in front of the statement that starts with `anchor`."""
    package, name = Edit(file, "", "").place()
    lines = (package_folder(package) / name).read_text().splitlines()
    indent = next((it[: it.index(anchor)] for it in lines if it.lstrip().startswith(anchor)), "")
    return Edit(file, anchor, f"\n{indent}".join([*code.splitlines(), anchor]))


class Mutant:
    def __init__(self, name, catchers, *edits, throws=False):
        self.name = name
        # Scenario ids or patterns. Every scenario that they match must fail.
        self.catchers = catchers.split()
        self.edits = edits
        # Whether an exception in a service is the fault itself, and not a slip in the patch.
        self.throws = throws

    def patched_files(self):
        files = {}
        for edit in self.edits:
            package, name = edit.place()
            if (package, name) not in files:
                prelude = PRELUDE if name.endswith(".py") else ""
                files[package, name] = prelude + (package_folder(package) / name).read_text()
            files[package, name] = edit.apply_to(files[package, name])
        return files

    def write(self, folder: Path):
        """Writes the mutated stack, and returns its Procfile. The suite's own code is untouched."""
        for package in ("ledgerline_contracts", "ledgerline_reference"):
            shutil.copytree(package_folder(package), folder / package)
        for (package, name), text in self.patched_files().items():
            (folder / package / name).write_text(text)
        # A Procfile's commands run in its folder, where `-m` finds the copies first.
        python = f"exec env -u PYTHONSAFEPATH {shlex.quote(sys.executable)}"
        procfile = folder / "Procfile"
        procfile.write_text(
            "".join(f"{it}: {python} -m ledgerline_reference {it}\n" for it in NAMES)
        )
        return procfile
