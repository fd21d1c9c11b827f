"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def option(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


# None stands for "not given", which leaves the choice to the environment.
ServiceOption = Annotated[
    list[str] | None,
    option("--service", "The reference with this service replaced. Repeatable.", "NAME=COMMAND"),
]
ProcfileOption = Annotated[
    Path | None, option("--procfile", "Your seven processes and your seed.", "FILE")
]
ComposeOption = Annotated[
    list[Path] | None,
    option("--compose", "Your Compose project. Repeatable, to merge files.", "FILE"),
]
StoresOption = Annotated[
    Literal["auto", "docker", "native"] | None,
    option("--stores", "Where throwaway Postgres and Redis come from. Default: auto."),
]
GatewayOption = Annotated[
    str, typer.Option(envvar="GATEWAY_URL", metavar="URL", help="The running stack's gateway.")
]
DEFAULT_GATEWAY = "http://localhost:8000"
