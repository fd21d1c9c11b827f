"""The options of `ledgerline up`."""

from pathlib import Path
from typing import Annotated

import typer

from ledgerline_support.cli.shared import (
    ComposeOption,
    ProcfileOption,
    ServiceOption,
    StoresOption,
    option,
)

commands = typer.Typer()

EnvFileOption = Annotated[
    Path | None,
    typer.Option(envvar="LEDGERLINE_ENV_FILE", metavar="FILE", help="Write the addresses here."),
]
PortOption = Annotated[
    int,
    typer.Option(
        "--port",
        min=0,
        max=65535,
        metavar="PORT",
        help="The observatory's port. Default: any free one.",
        show_default=False,
    ),
]


@commands.command()
def up(
    service: ServiceOption = None,
    procfile: ProcfileOption = None,
    compose: ComposeOption = None,
    stores: StoresOption = None,
    env_file: EnvFileOption = None,
    logs: Annotated[
        bool, typer.Option("--logs", envvar="LEDGERLINE_LOGS", help="Print the services' logs.")
    ] = False,
    observe: Annotated[
        bool,
        typer.Option(
            "--observe", envvar="LEDGERLINE_OBSERVE", help="Show the stack's telemetry on a page."
        ),
    ] = False,
    port: PortOption = 0,
    forward: Annotated[
        list[str] | None,
        option("--forward", "Pass telemetry on by OTLP over HTTP. Repeatable.", "[SIGNAL=]URL"),
    ] = None,
) -> None:
    """Run a seeded stack until interrupted."""
    from ledgerline_support.cli.up import Extras, run_stack

    target = {"service": service, "procfile": procfile, "compose": compose, "stores": stores}
    run_stack(target | {"forward": forward}, Extras(env_file, logs, observe, port))
