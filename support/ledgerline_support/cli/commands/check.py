"""The options of `ledgerline check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ledgerline_support.cli.shared import (
    ComposeOption,
    ProcfileOption,
    ServiceOption,
    StoresOption,
    option,
)

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    service: ServiceOption = None,
    procfile: ProcfileOption = None,
    compose: ComposeOption = None,
    attach: Annotated[
        bool | None, option("--attach", "A running stack, at GATEWAY_URL and its kin.")
    ] = None,
    project: Annotated[
        str | None, option("--project", "A running Compose project, under control.", "NAME")
    ] = None,
    stores: StoresOption = None,
    tags: Annotated[
        list[str] | None, option("--tags", "Such as '@G1 and not @fuzz'. Repeats narrow.", "EXPR")
    ] = None,
    scenario: Annotated[
        list[str] | None, option("--scenario", "An id; * is a wildcard. Repeatable.", "ID")
    ] = None,
    full: Annotated[
        bool | None, option("--full", "Everything, @slow included: the run that certifies.")
    ] = None,
    instrumented: Annotated[
        bool | None, option("--instrumented", "The stack has observability, so retire G10.")
    ] = None,
    signals: Annotated[
        list[str] | None,
        option("--signals", "Judge telemetry too: metrics, logs, traces or all.", "LIST"),
    ] = None,
    calls_from: Annotated[
        Literal["lines", "logql", "spans", "traceql"] | None,
        option("--calls-from", "Where calls between services are counted. Default: lines."),
    ] = None,
    loki: Annotated[str | None, option("--loki", "The Loki for --calls-from logql.", "URL")] = None,
    tempo: Annotated[
        str | None, option("--tempo", "The Tempo for --calls-from traceql.", "URL")
    ] = None,
    forward: Annotated[
        list[str] | None, option("--forward", "Pass telemetry on, by OTLP. Repeatable.", "URL")
    ] = None,
    known_failures: Annotated[
        Path | None, option("--known-failures", "Ids that are expected to fail.", "FILE")
    ] = None,
    report: Annotated[
        Path | None, option("--report", "Write report.html, report.json and junit.xml.", "DIR")
    ] = None,
    shuffle: Annotated[
        int | None, option("--shuffle", "Run in the order that this number gives.", "N")
    ] = None,
    repeat: Annotated[
        int | None, option("--repeat", "Run N times on one stack; all must pass.", "N")
    ] = None,
    jobs: Annotated[
        int | None, option("--jobs", "Copies of the stack to judge on. Default: 2 a core.", "N")
    ] = None,
    failed: Annotated[bool | None, option("--failed", "Only what failed last time.")] = None,
    fail_fast: Annotated[bool | None, option("--fail-fast", "Stop at the first failure.")] = None,
    keep: Annotated[
        bool | None, option("--keep", "After a failure, leave the stack up until Ctrl-C.")
    ] = None,
    watch: Annotated[
        list[Path] | None,
        option("--watch", "Restart your services and judge again when this changes.", "PATH"),
    ] = None,
    verbose: Annotated[
        bool | None, option("--verbose", "Print every scenario and its evidence. A spoiler.")
    ] = None,
) -> None:
    """Judge a stack. With no target named, that is the reference.

    Exit codes: 0 passed; 1 a failure; 2 bad usage or nothing judged; 3 inconclusive.
    """
    from ledgerline_support.cli.check import run_suite

    run_suite(context.params)
