"""The `ledgerline` command: its parts, and how it ends."""

import argparse
import io
import sys
from contextlib import suppress
from typing import Annotated

import typer

from ledgerline_support.common.errors import CannotRun, os_refusal

from .commands import chaos, check, export, hunt, load, observe, seed, up

app = typer.Typer(
    help="Judge a Ledgerline stack, or run the reference and play with it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (check, up, hunt, observe, chaos, load, seed, export):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from ledgerline_support.run.digest import suite_digest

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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        _clear_reports_of_a_misspelt_check()
        _refuse(" ".join(error.format_message().split()))
    except CannotRun as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(str(os_refusal(error)))


def _clear_reports_of_a_misspelt_check() -> None:
    if sys.argv[1:2] == ["check"]:
        from .check import clear_reports

        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--report", nargs="?")
        with suppress(CannotRun):
            clear_reports(parser.parse_known_args()[0].report)


def _refuse(message: str) -> None:
    from ledgerline_support.common.text import safe

    print(safe(message), file=sys.stderr)
    sys.exit(2)
