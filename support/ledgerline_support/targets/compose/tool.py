"""The Compose command, in either of its generations."""

import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import yaml

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import safe, shorten
from ledgerline_support.stack.parts import run_to_end
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process

from .isolation import ADDRESS_VARIABLES, Config

_LONGEST_BUILD_SECONDS = 1800
_PASSWORD_VARIABLES = ("POSTGRES_PASSWORD", "REDIS_PASSWORD")


class ComposeTool:
    def __init__(self, guardian: Guardian, seed: str) -> None:
        self._guardian = guardian
        self._command = installed_command()
        self._passwords = {name: secrets.token_hex(16) for name in _PASSWORD_VARIABLES}
        # The shell's addresses belong to some other stack, and must not find their way into this.
        self._environment = {
            name: value for name, value in os.environ.items() if name not in ADDRESS_VARIABLES
        } | {"SEED": seed, "COMPOSE_PROFILES": "*", "COMPOSE_ANSI": "never"}

    def read(self, file: Path) -> Config:
        """The file's configuration, with random passwords where it takes them from variables."""
        config = self._config(file, self._passwords)
        # A store must keep its password if the services' address for it holds that as fixed text.
        ledger = json.dumps((config.get("services") or {}).get("ledger"))
        usable = {name: it for name, it in self._passwords.items() if it in ledger}
        if any(it in str(config) and it not in ledger for it in self._passwords.values()):
            return self._config(file, usable)
        return config

    def run(self, file: Path, project: str, *action: str) -> None:
        command = [*self._command, "--project-name", project, "--file", str(file), *action]
        self.run_beside(f"compose {action[0]}", command, file)

    def run_beside(self, name: str, command: list[str], file: Path) -> None:
        """Runs any command in the file's folder, with the environment that Compose gets."""
        process = Process(name, command, self._guardian, self._environment, file.parent)
        try:
            run_to_end(process, _LONGEST_BUILD_SECONDS)
        except CannotRun as error:
            raise CannotRun(safe(str(error), self._passwords.values())) from None

    def _config(self, file: Path, passwords: dict[str, str]) -> Config:
        printed = subprocess.run(
            [*self._command, "--project-name", "ledgerline", "--file", file.absolute(), "config"],
            env=self._environment | passwords,
            cwd=file.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if printed.returncode:
            cause = safe(" ".join(printed.stderr.split()), passwords.values())
            raise CannotRun(f"Compose cannot read {file}: {shorten(cause, 400)}")
        config: Config = yaml.safe_load(printed.stdout)
        return config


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
