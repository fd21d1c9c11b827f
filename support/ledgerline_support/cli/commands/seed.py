"""The options of `ledgerline seed`."""

import typer

commands = typer.Typer()


@commands.command()
def seed() -> None:
    """Seed the empty database at POSTGRES_DSN from SEED."""
    from ledgerline_support.cli.seed import become_seed

    become_seed()
