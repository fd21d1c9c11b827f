"""The Compose command, in either of its generations."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from ledgerline_contracts import SERVICES
from ledgerline_contracts.services import url_variable
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import safe, shorten
from ledgerline_support.stack.parts import run_to_end
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process

Config = dict[str, Any]

ADDRESS_VARIABLES = ("POSTGRES_DSN", "REDIS_URL", *map(url_variable, SERVICES))
_LONGEST_BUILD_SECONDS = 1800
_OWN_SETTINGS = {
    "COMPOSE_ANSI": "never",
    # Whatever the project's .env says, the suite's twins of its containers must stay.
    "COMPOSE_REMOVE_ORPHANS": "0",
}


@dataclass(frozen=True)
class ComposeTool:
    command: tuple[str, ...]
    # Compose 1 has no JSON, no hooks and no inline configs, and prints every profile.
    legacy: bool
    # The project's folder, in which Compose finds .env.
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    passwords: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def installed(cls, folder: Path, **variables: str) -> Self:
        command = installed_command()
        return cls(tuple(command), _is_legacy(command), folder, variables)

    def read(self, files: Sequence[Path], *services: str) -> Config:
        """Merged and interpolated, with absolute paths and with each dollar sign doubled."""
        action = ["config", *([] if self.legacy else ["--format", "json"]), *services]
        printed = subprocess.run(
            self._words(files, "ledgerline", action),
            env=self._environment(),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if printed.returncode:
            cause = shorten(safe(" ".join(printed.stderr.split()), self.passwords.values()), 400)
            raise CannotRun(f"Compose cannot read {', '.join(map(str, files))}: {cause}")
        # Readers of YAML disagree on whether = and 1e3 are strings. Compose 1 writes with this one.
        config: Config = (yaml.safe_load if self.legacy else json.loads)(printed.stdout)
        return {"services": {}} | config

    def run(self, guardian: Guardian, files: Sequence[Path], project: str, *action: str) -> None:
        self.run_beside(guardian, f"compose {action[0]}", self._words(files, project, action))

    def run_beside(self, guardian: Guardian, name: str, command: list[str]) -> None:
        """Runs any command in the project's folder, with the environment that Compose gets."""
        process = Process(name, command, guardian, self._environment(), self.folder)
        try:
            run_to_end(process, _LONGEST_BUILD_SECONDS)
        except CannotRun as error:
            raise CannotRun(safe(str(error), self.passwords.values())) from None

    def _words(self, files: Sequence[Path], project: str, action: Sequence[str]) -> list[str]:
        place = ["--project-name", project, "--project-directory", str(self.folder)]
        return [*self.command, *place, *(f"--file={it.absolute()}" for it in files), *action]

    def _environment(self) -> dict[str, str]:
        # The shell's addresses belong to some other stack, and must not find their way into this.
        shell = {name: it for name, it in os.environ.items() if name not in ADDRESS_VARIABLES}
        return {**shell, **_OWN_SETTINGS, **self.variables, **self.passwords}


def write(file: Path, config: Config) -> Path:
    # JSON is YAML too, and leaves no doubt about what is a string.
    file.write_text(json.dumps(config, ensure_ascii=False), "utf-8")
    return file


def installed_command() -> list[str]:
    plugin = ["docker", "compose"]
    if (
        shutil.which("docker")
        and not subprocess.run([*plugin, "version"], capture_output=True).returncode
    ):
        return plugin
    if shutil.which("docker-compose"):
        return ["docker-compose"]
    raise CannotRun("--compose needs `docker compose` or `docker-compose`, and found neither.")


def _is_legacy(command: list[str]) -> bool:
    version = subprocess.run([*command, "version", "--short"], capture_output=True)
    return version.stdout.startswith(b"1.")
