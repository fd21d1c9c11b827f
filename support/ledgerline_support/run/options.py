"""Options. Each is a `LEDGERLINE_` environment variable, and the command line wins over it."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ledgerline_contracts.services import DEFAULT_SEED
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.targets.target import Target

SIGNALS = ("metrics", "logs", "traces")
_TARGET_OPTIONS = ("service", "procfile", "compose", "attach", "project")
_TELEMETRY_OPTIONS = ("instrumented", "signals", "calls_from", "loki", "tempo", "forward")
_REPEATED_OPTIONS = (*_TARGET_OPTIONS, "stores", *_TELEMETRY_OPTIONS)


class Options(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEDGERLINE_", env_ignore_empty=True)

    service: Annotated[list[str], NoDecode] = []
    procfile: Path | None = None
    compose: Annotated[list[Path], NoDecode] = []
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
    signals: Annotated[frozenset[str], NoDecode] = frozenset()
    calls_from: Literal["lines", "logql", "spans", "traceql"] = "lines"
    loki: str | None = None
    tempo: str | None = None
    forward: Annotated[list[str], NoDecode] = []
    watch: Annotated[list[Path], NoDecode] = []
    known_failures: Path | None = None
    report: Path | None = None
    shuffle: int | None = None
    repeat: PositiveInt = 1
    jobs: Annotated[int, Field(ge=1, le=32)] | None = None
    failed: bool = False
    fail_fast: bool = False
    keep: bool = False
    verbose: bool = False
    examples: PositiveInt | None = None
    fuzz_seed: int = 1

    @field_validator("service", "compose", "scenario", "forward", "watch", mode="before")
    @classmethod
    def _one_per_line(cls, value: object) -> object:
        if isinstance(value, str):
            return [line.strip() for line in value.splitlines() if line.strip()]
        return value

    @field_validator("signals", mode="before")
    @classmethod
    def _known_signals(cls, value: str | Iterable[str]) -> frozenset[str]:
        text = value if isinstance(value, str) else " ".join(value)
        named = frozenset(text.lower().replace(",", " ").split())
        for name in sorted(named - {*SIGNALS, "all"}):
            raise unknown("signal", name, [*SIGNALS, "all"])
        return frozenset(SIGNALS) if "all" in named else named

    @model_validator(mode="after")
    def _telemetry_retires_g10(self) -> Self:
        self.instrumented |= bool(self.signals or self.forward) or self.calls_from != "lines"
        return self

    def repeat_command(self, scenario_id: str) -> str:
        """The command that judges this scenario alone, in the same way."""
        words = ["ledgerline", "check"]
        for name in _REPEATED_OPTIONS:
            value, option = getattr(self, name), f"--{name.replace('_', '-')}"
            if isinstance(value, list | frozenset):
                each = value if isinstance(value, list) else sorted(value)
                words += [word for it in each for word in (option, str(it))]
            elif value != Options.model_fields[name].default:
                words += [option] if value is True else [option, str(value)]
        return shlex.join([*words, "--scenario", scenario_id])

    def target(self) -> Target:
        # Each is imported on demand: the Docker libraries alone take a quarter of a second.
        if self.attach or self.project:
            from ledgerline_support.targets.attached.target import AttachedTarget

            return AttachedTarget(self.project)
        if self.compose:
            from ledgerline_support.targets.compose.target import ComposeTarget

            return ComposeTarget(tuple(self.compose), self.seed)
        from ledgerline_support.targets.processes.commands import read_procfile, reference_with
        from ledgerline_support.targets.processes.target import ProcessTarget
        from ledgerline_support.targets.stores.choice import StoreChoice

        commands = read_procfile(self.procfile) if self.procfile else reference_with(self.service)
        stores = StoreChoice(self.stores, self.postgres_image, self.redis_image)
        target = ProcessTarget(commands, stores, self.seed)
        # Now, so that the lanes which are forked later share the work.
        target.warm_up()
        return target


def load_options(**typed: Any) -> Options:
    """Options from the environment and from those `typed` on the command line."""
    given = {name: value for name, value in typed.items() if value not in (None, (), [])}
    if given.keys() & set(_TARGET_OPTIONS):
        # A target on the command line replaces the environment's; the two are never mixed.
        given = {name: Options.model_fields[name].default for name in _TARGET_OPTIONS} | given
    try:
        options = Options(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        source = f"--{name.replace('_', '-')}" if name in given else f"LEDGERLINE_{name.upper()}"
        raise CannotRun(f"{source}: {problem['msg']}, not {problem['input']!r}.") from None
    named = [name for name in _TARGET_OPTIONS if getattr(options, name)]
    if len({"attach" if name == "project" else name for name in named}) > 1:
        raise CannotRun(f"Name one target, not {' and '.join(f'--{name}' for name in named)}.")
    if not named and "stores" not in given and os.environ.get("GATEWAY_URL"):
        options.attach = True
    _require_compatible(options)
    return options


def _require_compatible(options: Options) -> None:
    if (options.keep or options.watch) and (options.jobs or 1) > 1:
        raise CannotRun("--keep and --watch work on one stack, so they take no --jobs.")
    if options.watch and (options.attach or options.project or options.compose):
        raise CannotRun("--watch restarts processes, so it needs --service or --procfile.")
    for path in options.watch:
        if not path.exists():
            raise CannotRun(f"Cannot watch {path}: there is no such file or folder.")
