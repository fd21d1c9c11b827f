"""The possible answers of a hunt, as faults.toml describes them."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ledgerline_contracts import Service
from ledgerline_contracts.catalogue import FLAGS

NOTHING = "nothing"
Ranges = dict[str, tuple[int, int]]


class Cause(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    # Stands beside the name in the list of answers.
    label: str
    # Where parameters are drawn from. A cause with no weak form is never drawn at level 2.
    strong: Ranges = {}
    weak: Ranges = {}
    complaints: list[str]
    # The faults that would hide this one, or be hidden by it.
    not_with: list[str] = []
    # The first hint and the last. The one between them names the service.
    signal: str
    mechanism: str
    debrief: str
    # The telemetry without which it cannot be seen, and the lesson that adds it.
    needs: str
    lesson: Literal["traces", "metrics"] = "traces"
    query: str
    # A trace is evidence if this aggregate of its spans is `at_least` so high. Both are SQL.
    measure: str = ""
    at_least: str = ""

    @property
    def service(self) -> Service | None:
        return FLAGS[self.name].service if self.name in FLAGS else None


CAUSES = {
    name: Cause(name=name, **fields)
    for name, fields in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
}
