"""Keeps a stack's own talk of its flags out of the telemetry that a player sees."""

import re

from ledgerline_contracts.catalogue import FLAGS
from ledgerline_support.observatory.schema import Table

# Also as a class or a metric would spell it, but not as plain words: "unhandled exception" is fair.
_NAME = re.compile("|".join(name.replace("_", "[_.-]?") for name in FLAGS))
_NAME_IN_ANY_CASE = re.compile(_NAME.pattern, re.IGNORECASE)
_CONTROL = re.compile("api/chaos|ledgerline:chaos")
_CHAOS = re.compile("chaos", re.IGNORECASE)
_ERROR = re.compile('"level":"(error|fatal)"|unhandled', re.IGNORECASE)


def without_flag_names(text: str) -> str:
    # Few texts hold one, and a search that ignores case takes far longer.
    return _NAME_IN_ANY_CASE.sub("…", text) if _NAME.search(text.lower()) else text


def censor(table: Table, row: str) -> str | None:
    if _CONTROL.search(row):
        return None
    hidden = without_flag_names(row)
    if table == "spans" or (table == "logs" and _ERROR.search(hidden)):
        # Evidence in its own right, such as a stack that quotes a line of the source.
        return hidden
    return None if hidden != row or _CHAOS.search(row) else row
