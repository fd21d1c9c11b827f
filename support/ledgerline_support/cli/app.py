"""The commands and their options. Each imports its work when it runs, so --help is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..errors import CannotRun

app = typer.Typer(
    help="Judge a Ledgerline stack, or run the reference and play with it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
export = typer.Typer(help="Write out the contract, or the reference, for use in any language.")
app.add_typer(export, name="export")


def _option(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


# None stands for "not given", which leaves the choice to the environment.
ServiceOption = Annotated[
    list[str] | None,
    _option("--service", "The reference with this service replaced. Repeatable.", "NAME=COMMAND"),
]
ProcfileOption = Annotated[
    Path | None, _option("--procfile", "Your seven processes and your seed.", "FILE")
]
ComposeOption = Annotated[Path | None, _option("--compose", "Your Compose project.", "FILE")]
StoresOption = Annotated[
    Literal["auto", "docker", "native"] | None,
    _option("--stores", "Where throwaway Postgres and Redis come from. Default: auto."),
]
GatewayOption = Annotated[
    str, typer.Option(envvar="GATEWAY_URL", metavar="URL", help="The running stack's gateway.")
]
_GATEWAY = "http://localhost:8000"


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from ..judging.digest import suite_digest

        print(f"ledgerline {version('ledgerline-acceptance')}, suite digest {suite_digest()}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print version and suite digest."),
    ] = False,
) -> None:
    if not context.invoked_subcommand:
        print(context.get_help())


@app.command()
def check(
    context: typer.Context,
    service: ServiceOption = None,
    procfile: ProcfileOption = None,
    compose: ComposeOption = None,
    attach: Annotated[
        bool | None, _option("--attach", "A running stack, at GATEWAY_URL and its kin.")
    ] = None,
    project: Annotated[
        str | None, _option("--project", "A running Compose project, under control.", "NAME")
    ] = None,
    stores: StoresOption = None,
    tags: Annotated[
        list[str] | None, _option("--tags", "Such as '@G1 and not @fuzz'. Repeats narrow.", "EXPR")
    ] = None,
    scenario: Annotated[
        list[str] | None, _option("--scenario", "An id; * is a wildcard. Repeatable.", "ID")
    ] = None,
    full: Annotated[
        bool | None, _option("--full", "Everything, @slow included: the run that certifies.")
    ] = None,
    instrumented: Annotated[
        bool | None, _option("--instrumented", "The stack has observability, so retire G10.")
    ] = None,
    known_failures: Annotated[
        Path | None, _option("--known-failures", "Ids that are expected to fail.", "FILE")
    ] = None,
    report: Annotated[
        Path | None, _option("--report", "Write report.html, report.json and junit.xml.", "DIR")
    ] = None,
    shuffle: Annotated[
        int | None, _option("--shuffle", "Run in the order that this number gives.", "N")
    ] = None,
    repeat: Annotated[
        int | None, _option("--repeat", "Run N times on one stack; all must pass.", "N")
    ] = None,
) -> None:
    """Judge a stack. With no target named, that is the reference.

    Exit codes: 0 passed; 1 a failure; 2 bad usage or nothing judged; 3 inconclusive.
    """
    from .check import run_suite

    run_suite(context.params)


@app.command()
def up(
    service: ServiceOption = None,
    procfile: ProcfileOption = None,
    compose: ComposeOption = None,
    stores: StoresOption = None,
    env_file: Annotated[
        Path | None,
        typer.Option(
            envvar="LEDGERLINE_ENV_FILE", metavar="FILE", help="Write the addresses here."
        ),
    ] = None,
    logs: Annotated[
        bool, typer.Option("--logs", envvar="LEDGERLINE_LOGS", help="Print the services' logs.")
    ] = False,
) -> None:
    """Run a seeded stack until interrupted."""
    from .up import run_stack

    target = {"service": service, "procfile": procfile, "compose": compose, "stores": stores}
    run_stack(target, env_file, logs)


@app.command()
def chaos(
    flags: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FLAG[:PARAM=VALUE]... | clean | nightmare]", show_default=False),
    ] = None,
    gateway: GatewayOption = _GATEWAY,
) -> None:
    """Show or set the flags of a running stack.

    The flags given replace all that are on: tail_latency:nth=5:delay_ms=300 n_plus_one.
    rate_ttl_seconds=N may stand among them.
    """
    from .chaos import show_or_set

    show_or_set(flags or [], gateway)


@app.command()
def load(
    rate: Annotated[
        float, typer.Option(envvar="LEDGERLINE_RATE", metavar="N", help="Requests a second.")
    ] = 50,
    seconds: Annotated[float, typer.Option(envvar="LEDGERLINE_SECONDS", metavar="N")] = 10,
    gateway: GatewayOption = _GATEWAY,
) -> None:
    """Send open-model payment traffic to a running stack."""
    from .load import send_load

    send_load(rate, seconds, gateway)


@app.command()
def seed() -> None:
    """Seed the empty database at POSTGRES_DSN from SEED."""
    from .seed import become_seed

    become_seed()


@export.command()
def openapi(
    service: Annotated[
        str, typer.Option(envvar="LEDGERLINE_OPENAPI_SERVICE", metavar="NAME")
    ] = "gateway",
) -> None:
    """Print one service's OpenAPI 3.1 document."""
    from .export import print_openapi

    print_openapi(service)


@export.command()
def jsonschema() -> None:
    """Print every model as JSON Schema."""
    from .export import print_json_schema

    print_json_schema()


@export.command()
def sql() -> None:
    """Print the SQL of the contract's tables."""
    from .export import print_sql

    print_sql()


@export.command()
def vectors() -> None:
    """Print the test vectors for validation and rounding."""
    from .export import print_vectors

    print_vectors()


@export.command(name="compose")
def compose_project(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the reference as a buildable Compose project."""
    from .export import write_compose_project

    write_compose_project(folder)


def main() -> None:
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        _refuse(" ".join(error.format_message().split()))
    except CannotRun as error:
        _refuse(str(error))


def _refuse(message: str) -> None:
    from ..text import safe

    print(safe(message), file=sys.stderr)
    sys.exit(2)
