"""The options of `ledgerline hunt`, and its moves from another shell."""

from itertools import zip_longest
from typing import Annotated

import typer

from ledgerline_support.cli.shared import (
    ComposeOption,
    ProcfileOption,
    ServiceOption,
    StoresOption,
    option,
)
from ledgerline_support.common.errors import CannotRun

from .up import EnvFileOption, PortOption

commands = typer.Typer()
moves = typer.Typer()
commands.add_typer(moves, name="hunt")


@moves.callback(invoke_without_command=True)
def hunt(
    context: typer.Context,
    seed: Annotated[
        int | None, option("--seed", "The same seed gives the same round.", "N")
    ] = None,
    level: Annotated[
        int,
        typer.Option(
            min=1, max=3, metavar="N", help="1: one fault. 2: a weaker one or none. 3: two."
        ),
    ] = 1,
    service: ServiceOption = None,
    procfile: ProcfileOption = None,
    compose: ComposeOption = None,
    attach: Annotated[
        bool | None, option("--attach", "The running stack that GATEWAY_URL and so on name.")
    ] = None,
    project: Annotated[
        str | None, option("--project", "A running Compose project.", "NAME")
    ] = None,
    otlp_port: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=65535,
            metavar="PORT",
            help="Where an attached stack sends OTLP. Default: 4318 and 4317.",
            show_default=False,
        ),
    ] = None,
    stores: StoresOption = None,
    env_file: EnvFileOption = None,
    port: PortOption = 0,
    force: Annotated[
        bool, typer.Option("--force", help="Play even if the machine is too busy to be fair.")
    ] = False,
) -> None:
    """Hunt a hidden fault with telemetry, for a score."""
    if context.invoked_subcommand:
        return
    from ledgerline_support.cli.hunt import Hunt, play

    target = {"service": service, "procfile": procfile, "compose": compose, "stores": stores}
    play(
        target | {"attach": attach, "project": project},
        Hunt(seed, level, env_file, port, otlp_port, force),
    )


@moves.command()
def hint() -> None:
    """Take a hint in the running hunt. It costs points."""
    _move("hint")


@moves.command()
def answer(
    service: Annotated[
        list[str] | None, option("--service", "The service that has the fault.", "NAME")
    ] = None,
    cause: Annotated[
        list[str] | None,
        option("--cause", "What is wrong with it, or `nothing`. Leave it out for a list.", "NAME"),
    ] = None,
    trace: Annotated[list[str] | None, option("--trace", "A trace that shows it.", "ID")] = None,
) -> None:
    """Answer in the running hunt. Exits with 0 if right, and 1 if wrong.

    For two faults, answer twice, or give each option twice.
    """
    answers = list(zip_longest(service or [], cause or [""], trace or []))
    if len(answers) > len(cause or [""]):
        raise CannotRun("Give one --cause for each --service and --trace.")
    verdicts = [_move("answer", service=it[0], cause=it[1], trace=it[2]) for it in answers]
    raise typer.Exit(0 if all(verdicts) else 1)


@moves.command()
def reveal() -> None:
    """Give up the running hunt, and see its answer."""
    _move("reveal")


def _move(name: str, **words: str | None) -> bool:
    from ledgerline_support.common.text import safe
    from ledgerline_support.observatory.remote import Remote

    reply = Remote().ask(f"hunt/{name}", **words)
    print(safe(reply["text"]))
    return bool(reply["right"])
