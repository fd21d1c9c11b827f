"""The options of `ledgerline query` and `ledgerline trace`."""

import json
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the rows as JSON.")] = False,
) -> None:
    """Run SQL on a running observatory's telemetry.

    The tables are spans, logs and metrics; try 'DESCRIBE spans'. LEDGERLINE_OBSERVATORY names the
    observatory.
    """
    from ledgerline_support.observatory.remote import Remote

    answer = Remote().ask("query", sql=sql)
    if as_json:
        print(json.dumps({name: answer[name] for name in ("columns", "rows", "cut_short")}))
    else:
        print(answer["text"])


@commands.command()
def trace(trace_id: Annotated[str, typer.Argument(metavar="ID", show_default=False)]) -> None:
    """Draw a trace that a running observatory holds.

    The first 6 or more digits of its id will do. LEDGERLINE_OBSERVATORY names the observatory.
    """
    from ledgerline_support.observatory.remote import Remote

    print(Remote().ask("trace", id=trace_id)["text"])
