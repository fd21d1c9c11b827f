"""Options. Each is a `LEDGERLINE_` environment variable, and the command line wins over it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ledgerline_contracts.services import DEFAULT_SEED

from .errors import CannotRun

_TARGET_OPTIONS = ("service", "procfile", "compose", "attach", "project")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEDGERLINE_", env_ignore_empty=True)

    service: Annotated[list[str], NoDecode] = []
    procfile: Path | None = None
    compose: Path | None = None
    attach: bool = False
    project: str | None = None
    stores: Literal["auto", "docker", "native"] = "auto"
    postgres_image: str = "postgres:17.6"
    redis_image: str = "redis:7.4.6"
    seed: str = Field(DEFAULT_SEED, validation_alias="SEED")

    tags: str = ""
    scenario: Annotated[list[str], NoDecode] = []
    full: bool = False
    instrumented: bool = False
    known_failures: Path | None = None
    report: Path | None = None
    shuffle: int | None = None
    repeat: PositiveInt = 1
    examples: PositiveInt | None = None
    fuzz_seed: int = 1

    @field_validator("service", "scenario", mode="before")
    @classmethod
    def _one_per_line(cls, value: object) -> object:
        if isinstance(value, str):
            return [line.strip() for line in value.splitlines() if line.strip()]
        return value


def load_settings(**options: Any) -> Settings:
    """Settings from the environment and from the `options` that the command line was given."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.keys() & set(_TARGET_OPTIONS):
        # A target on the command line replaces the environment's; the two are never mixed.
        given = {name: Settings.model_fields[name].default for name in _TARGET_OPTIONS} | given
    try:
        settings = Settings(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        source = f"--{name.replace('_', '-')}" if name in given else f"LEDGERLINE_{name.upper()}"
        raise CannotRun(f"{source}: {problem['msg']}, not {problem['input']!r}.") from None
    named = [name for name in _TARGET_OPTIONS if getattr(settings, name)]
    if len({"attach" if name == "project" else name for name in named}) > 1:
        raise CannotRun(f"Name one target, not {' and '.join(f'--{name}' for name in named)}.")
    if not named and "stores" not in given and os.environ.get("GATEWAY_URL"):
        settings.attach = True
    return settings
