"""The options of `ledgerline hunt`."""

import typer

commands = typer.Typer()
