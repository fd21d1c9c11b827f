"""The options of `ledgerline chaos`."""

from typing import Annotated

import typer

from ledgerline_support.cli.shared import (
    DEFAULT_GATEWAY,
    GatewayOption,
)

commands = typer.Typer()


@commands.command()
def chaos(
    flags: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FLAG[:PARAM=VALUE]... | clean | nightmare]", show_default=False),
    ] = None,
    gateway: GatewayOption = DEFAULT_GATEWAY,
) -> None:
    """Show or set the flags of a running stack.

    The flags given replace all that are on: tail_latency:nth=5:delay_ms=300 n_plus_one.
    rate_ttl_seconds=N may stand among them.
    """
    from ledgerline_support.cli.chaos import show_or_set

    show_or_set(flags or [], gateway)
