"""The options of `ledgerline export`."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


export = typer.Typer(help="Write out the contract, or the reference, for use in any language.")
commands.add_typer(export, name="export")


@export.command()
def openapi(
    service: Annotated[
        str, typer.Option(envvar="LEDGERLINE_OPENAPI_SERVICE", metavar="NAME")
    ] = "gateway",
) -> None:
    """Print one service's OpenAPI 3.1 document."""
    from ledgerline_support.cli.export import print_openapi

    print_openapi(service)


@export.command()
def jsonschema() -> None:
    """Print every model as JSON Schema."""
    from ledgerline_support.cli.export import print_json_schema

    print_json_schema()


@export.command()
def sql() -> None:
    """Print the SQL of the contract's tables."""
    from ledgerline_support.cli.export import print_sql

    print_sql()


@export.command()
def vectors() -> None:
    """Print the test vectors for validation and rounding."""
    from ledgerline_support.cli.export import print_vectors

    print_vectors()


@export.command()
def k6() -> None:
    """Print the traffic mix as a k6 script, with the thresholds of G7."""
    from ledgerline_support.cli.k6 import print_k6_script

    print_k6_script()


@export.command(name="source")
def source_project(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the plain reference as a project to instrument. It needs no Docker."""
    from ledgerline_support.cli.projects import write_source_project

    write_source_project(folder)


@export.command(name="compose")
def compose_project(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the reference as a Compose project, with a profile for Grafana and its back ends."""
    from ledgerline_support.cli.projects import write_compose_project

    write_compose_project(folder)
