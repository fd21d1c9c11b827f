"""The options of `ledgerline query` and `ledgerline trace`."""

import typer

commands = typer.Typer()
