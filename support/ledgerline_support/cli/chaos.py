"""`ledgerline chaos`."""

import re
from typing import Any

from pydantic import ValidationError

from ledgerline_contracts import FLAGS, ChaosConfig, operations, preset
from ledgerline_contracts.catalogue import PRESETS

from ..client.answers import problems
from ..client.chaos import ChaosControl
from ..errors import CannotRun, unknown
from ..waiting import Patience
from .running import running_stack


def show_or_set(words: list[str], gateway: str) -> None:
    config = parse_config(words) if words else None
    with running_stack(gateway) as api:
        state = (
            ChaosControl(api, Patience()).set(config) if config else api.get(operations.GET_CHAOS)
        )
    print(f"version {state.version}, rate_ttl_seconds={state.rate_ttl_seconds}")
    for name, parameters in state.model_dump()["flags"].items():
        print(":".join([name, *(f"{key}={value}" for key, value in parameters.items())]))
    if not state.flags:
        print("clean")


def parse_config(words: list[str]) -> ChaosConfig:
    config: dict[str, Any] = {"flags": {}}
    for word in words:
        name, *assignments = re.split("[:,]", word.lower())
        if name in PRESETS:
            if len(words) > 1 or assignments:
                raise CannotRun(f"The preset {name} stands alone.")
            return preset(name)
        if "=" in name:
            config |= _numbers("setting", [name], ["rate_ttl_seconds"])
        elif name in FLAGS:
            known = [parameter.name for parameter in FLAGS[name].parameters]
            values = _numbers(f"{name} parameter", assignments, known)
            config["flags"].setdefault(name, {}).update(values)
        else:
            raise unknown("flag", name, [*FLAGS, *PRESETS])
    try:
        return ChaosConfig.model_validate(config)
    except ValidationError as error:
        raise CannotRun(f"{problems(error).replace('flags.', '')}.") from None


def _numbers(what: str, assignments: list[str], known: list[str]) -> dict[str, int]:
    values = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        if name not in known:
            raise unknown(what, name, known)
        if not re.fullmatch("-?[0-9]{1,18}", value):
            raise CannotRun(f"{name} takes a whole number, not {value!r}.")
        values[name] = int(value)
    return values
