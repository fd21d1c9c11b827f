"""Reads a project as `docker compose up` would."""

import json
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dotenv import dotenv_values

from ledgerline_support.common.errors import CannotRun

from .selection import NEEDED, with_dependencies
from .tool import ComposeTool, Config

_STEMS = ("compose", "docker-compose")
_USUAL_NAMES = [f"{stem}.{ending}" for stem in _STEMS for ending in ("yaml", "yml")]
_OVERRIDES = [f"{stem}.override.{ending}" for stem in _STEMS for ending in ("yml", "yaml")]
# The store that takes each password, and the address that holds it.
_PASSWORDS = {
    "POSTGRES_PASSWORD": ("postgres", "POSTGRES_DSN"),
    "REDIS_PASSWORD": ("redis", "REDIS_URL"),
}


def merged_files(named: Sequence[Path]) -> list[Path]:
    """Several files are taken as they are. One brings those that Compose would merge into it."""
    for file in named:
        if not file.is_file():
            raise CannotRun(f"Cannot read {file}: there is no such file.")
    if len(named) > 1:
        return list(dict.fromkeys(named))
    [file] = named
    folder = file.parent
    separator = _setting("COMPOSE_PATH_SEPARATOR", folder) or os.pathsep
    listed = [folder / it for it in _setting("COMPOSE_FILE", folder).split(separator) if it]
    if listed and listed[0].resolve() == file.resolve():
        return [file, *listed[1:]]
    overrides = [folder / it for it in _OVERRIDES if (folder / it).is_file()]
    return [file, *overrides[:1]] if file.name in _USUAL_NAMES else [file]


def read_project(tool: ComposeTool, files: Sequence[Path]) -> tuple[ComposeTool, Config]:
    """The configuration, and a tool that supplies the random passwords that it takes."""
    tool = replace(tool, passwords={name: secrets.token_hex(16) for name in _PASSWORDS})
    config = _enabled(tool, files)
    usable = {name: it for name, it in tool.passwords.items() if _agreed(name, it, config)}
    unusable = {*tool.passwords.values()} - {*usable.values()}
    tool = replace(tool, passwords=usable)
    if any(it in json.dumps(config) for it in unusable):
        config = _enabled(tool, files)
    return tool, config


def _enabled(tool: ComposeTool, files: Sequence[Path]) -> Config:
    """The services of the profiles that are on, and the needed ones in whatever profile."""
    config = tool.read(files)
    services = config["services"]
    if tool.legacy:
        on = {it.strip() for it in _setting("COMPOSE_PROFILES", tool.folder).split(",")}
        chosen = [
            name
            for name, it in services.items()
            if name in NEEDED or not it.get("profiles") or on & {"*", *it["profiles"]}
        ]
        return config | {
            "services": {it: services[it] for it in with_dependencies(services, chosen)}
        }
    if missing := [name for name in NEEDED if name not in services]:
        # Naming a service turns its profile on. One that is truly missing is reported later.
        try:
            return tool.read(files, *services, *missing)
        except CannotRun as error:
            if "no such service" not in str(error):
                raise
    return config


def _agreed(variable: str, password: str, config: Config) -> bool:
    """Whether the store and all its clients take the password from this variable."""
    store, address = _PASSWORDS[variable]
    services = config["services"]
    environments = [it.get("environment") or {} for it in services.values()]
    stated = [it[name] for it in environments for name in (variable, address) if it.get(name)]
    in_both = all(password in json.dumps(services.get(it)) for it in (store, "ledger"))
    return in_both and all(password in it for it in stated)


def _setting(name: str, folder: Path) -> str:
    """One of Compose's own variables, from the shell or else from the project's .env."""
    if name in os.environ:
        return os.environ[name]
    # Compose itself says what is wrong with the file.
    with suppress(OSError, UnicodeError):
        return dotenv_values(folder / ".env", encoding="utf-8-sig").get(name) or ""
    return ""
