"""How the features' tables write values.

A value is JSON, sent letter for letter; or `absent`; or `200 times "x"`. An empty cell leaves the
usual value.
"""

import json
import re
from collections.abc import Mapping
from string import Template


def json_body(usual: Mapping[str, object], cells: Mapping[str, str], **names: str) -> bytes:
    """`usual` with the cells' values put in. `$name` in a cell stands for one of `names`."""
    values = {key: json.dumps(value) for key, value in usual.items()}
    escaped = {name: json.dumps(text)[1:-1] for name, text in names.items()}
    for key, cell in cells.items():
        if cell == "absent":
            values.pop(key, None)
        elif cell:
            values[key] = Template(expand(cell)).safe_substitute(escaped)
    return ("{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}").encode()


def expand(cell: str) -> str:
    repeated = re.fullmatch('([0-9]+) times "(.+)"', cell)
    return f'"{repeated[2] * int(repeated[1])}"' if repeated else cell


def text_of(cell: str) -> str:
    """The string that a quoted cell stands for."""
    return str(json.loads(expand(cell)))
