"""`ledgerline hunt`."""

import secrets
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import typer

from ledgerline_support.common.errors import CannotRun, Inconclusive
from ledgerline_support.hunt import prompt
from ledgerline_support.hunt.censor import censor, without_flag_names
from ledgerline_support.hunt.draw import draw
from ledgerline_support.hunt.panel import Panel
from ledgerline_support.hunt.stage import Stage
from ledgerline_support.observatory.observatory import STANDARD_PORTS, Observatory
from ledgerline_support.observatory.remote import VARIABLE
from ledgerline_support.observatory.web.server import serve
from ledgerline_support.observatory.web.site import Site
from ledgerline_support.run.options import load_options
from ledgerline_support.targets.target import Target

from .env_file import require_ours, write_env_file
from .up import announce, open_to_play, require_running, until_stopped

_VOID = 3


@dataclass(frozen=True)
class Hunt:
    seed: int | None
    level: int
    env_file: Path | None
    port: int
    otlp_port: int | None
    force: bool


def play(typed: dict[str, Any], hunt: Hunt) -> None:
    target = load_options(**typed).target()
    if hunt.otlp_port and target.throwaway:
        raise CannotRun(
            "--otlp-port is for --attach. A stack that the hunt starts is told the port."
        )
    if hunt.env_file:
        require_ours(hunt.env_file)
    try:
        with until_stopped() as cleanup:
            _round(target, hunt, cleanup)
    except Inconclusive as void:
        announce(f"The round is void. {void}")
        raise typer.Exit(_VOID) from None
    except CannotRun as error:
        # A service's last words may quote its flags.
        raise CannotRun(without_flag_names(str(error))) from None


def _round(target: Target, hunt: Hunt, cleanup: ExitStack) -> None:
    drawn = draw(secrets.randbelow(10**6) if hunt.seed is None else hunt.seed, hunt.level)
    observatory = Observatory(cleanup, censor=censor)
    site = Site(observatory)
    panel = Panel(site)
    url = serve(site.routes, cleanup, hunt.port)
    print(f"A hunt with seed {drawn.seed}, at level {drawn.level}. Ctrl-C stops.", flush=True)
    stack = open_to_play(target, observatory.exports, cleanup)
    if not target.throwaway:
        observatory.listen(stack.suite_host, [hunt.otlp_port] if hunt.otlp_port else STANDARD_PORTS)
    observatory.watch(stack)
    print(stack.safe(f"Playing on {stack.description}.\n{VARIABLE}={url}"))
    print("Open that in a browser. Customers are using a healthy bank, for now…", flush=True)

    stage = Stage(stack, observatory, cleanup, hunt.force)
    try:
        game = panel.game = stage.begin(drawn, stage.take_baseline())
    except Inconclusive:
        require_running(stack)
        raise
    print(prompt.briefing(game, url), flush=True)
    if hunt.env_file:
        write_env_file(hunt.env_file, stack.addresses.environment() | {VARIABLE: url}, cleanup)
    prompt.converse(game, partial(require_running, stack))
