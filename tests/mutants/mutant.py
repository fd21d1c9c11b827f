"""A mutant is a small patch to a copy of the reference, and the scenarios that must catch it."""

import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from ledgerline_contracts import SERVICES
from ledgerline_support.common.layout import package_folder

# Saves each patch from bringing its own imports.
PRELUDE = "import asyncio, json, os, random, re, time\n"


@dataclass(frozen=True)
class Edit:
    """`file` is in the reference, unless it starts with contracts/ or instrumented/."""

    file: str
    old: str
    new: str

    def place(self):
        folder, _, rest = self.file.partition("/")
        if folder in ("contracts", "instrumented"):
            return f"ledgerline_{folder}", rest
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
    def __init__(
        self, name, catchers, *edits, breaks="", throws=False, options=(), instrumented=False
    ):
        self.name = name
        # Scenario ids or patterns. Every scenario that they match must fail.
        self.catchers = catchers.split()
        self.edits = edits
        # The ids of the rules that it breaks.
        self.breaks = breaks.split()
        # Whether an exception in a service is the fault itself, and not a slip in the patch.
        self.throws = throws
        # Further words for `ledgerline check`.
        self.options = list(options)
        self.package = "ledgerline_instrumented" if instrumented else "ledgerline_reference"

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
        for package in {"ledgerline_contracts", "ledgerline_reference", self.package}:
            shutil.copytree(package_folder(package), folder / package)
        for (package, name), text in self.patched_files().items():
            (folder / package / name).write_text(text)
        # A Procfile's commands run in its folder, where `-m` finds the copies first.
        # With no certificates to read, aiohttp starts a tenth sooner.
        python = f"exec env -u PYTHONSAFEPATH SSL_CERT_FILE=/dev/null {shlex.quote(sys.executable)}"
        procfile = folder / "Procfile"
        lines = [f"{it}: {python} -m {self.package} {it}\n" for it in SERVICES]
        procfile.write_text("".join(lines) + f"seed: {python} -m ledgerline_reference seed\n")
        return procfile


class Variation(Mutant):
    """A patch that keeps the rules. Every scenario that its patterns match must pass."""
