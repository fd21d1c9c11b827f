"""A chaos configuration in words, such as `tail_latency:nth=5 rate_ttl_seconds=1`."""

import re
from typing import Any

from pydantic import ValidationError

from ledgerline_contracts import FLAGS, ChaosConfig, preset
from ledgerline_contracts.catalogue import PRESETS
from ledgerline_support.common.errors import CannotRun, unknown

from .answers import problems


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
