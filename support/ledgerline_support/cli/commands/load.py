"""The options of `ledgerline load`."""

from typing import Annotated

import typer

from ledgerline_support.cli.shared import (
    DEFAULT_GATEWAY,
    GatewayOption,
)

commands = typer.Typer()


@commands.command()
def load(
    rate: Annotated[
        float, typer.Option(envvar="LEDGERLINE_RATE", metavar="N", help="Requests a second.")
    ] = 50,
    seconds: Annotated[float, typer.Option(envvar="LEDGERLINE_SECONDS", metavar="N")] = 10,
    gateway: GatewayOption = DEFAULT_GATEWAY,
) -> None:
    """Send open-model payment traffic to a running stack."""
    from ledgerline_support.cli.load import send_load

    send_load(rate, seconds, gateway)
