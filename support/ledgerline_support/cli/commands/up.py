"""The options of `ledgerline up`."""

from pathlib import Path
from typing import Annotated

import typer

from ledgerline_support.cli.shared import (
    ComposeOption,
    ProcfileOption,
    ServiceOption,
    StoresOption,
)

commands = typer.Typer()


@commands.command()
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
    from ledgerline_support.cli.up import run_stack

    target = {"service": service, "procfile": procfile, "compose": compose, "stores": stores}
    run_stack(target, env_file, logs)
