"""Log records from lines of output, in the formats that the common logging libraries write."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from ledgerline_contracts import Service

from .conventions import first, text
from .records import Attributes, LogRecord, Value

LEVELS = ("trace", "debug", "info", "warn", "error", "fatal")
_OTHER_LEVELS = {
    "verbose": "trace",
    "information": "info",
    "notice": "info",
    "warning": "warn",
    "err": "error",
    "severe": "error",
    "critical": "fatal",
    "panic": "fatal",
    # The numbers of pino and bunyan.
    **{str(10 * rank): word for rank, word in enumerate(LEVELS, 1)},
}
# Keys in lower case, with all but letters removed, the likeliest first.
_LEVEL_KEYS = (
    *("levelname", "severitytext", "level", "loglevel", "severity", "lvl", "l"),
    "recordlevelname",
)
_MESSAGE_KEYS = (
    *("message", "msg", "event", "body", "fieldsmessage", "renderedmessage", "m", "mt"),
    *("messagetemplate", "recordmessage"),
)
_TRACEPARENT = re.compile("[0-9a-f]{2}-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}")


def parse_line(service: Service, line: str, time: int) -> LogRecord:
    """`time` is when the line was read: the libraries' own timestamps have no common form."""
    try:
        parsed = from_json(line) if line.lstrip().startswith("{") else None
    except ValueError:
        parsed = None
    if parsed is None:
        return LogRecord(service, "plain", time, "", line)
    fields = flattened(parsed)
    known = {_letters(key): value for key, value in fields.items()}
    # Serilog's compact format leaves out the level Information.
    level = level_word(first(known, *_LEVEL_KEYS)) or ("info" if "@t" in fields else "")
    message = first(known, *_MESSAGE_KEYS)
    return LogRecord(service, "json", time, level, message, fields, *ids_among(fields))


def level_word(written: str) -> str:
    return _OTHER_LEVELS.get(written.lower(), written.lower())


def flattened(fields: Attributes) -> dict[str, Value]:
    return {path: leaf for key, value in fields.items() for path, leaf in _leaves(key, value)}


def _leaves(path: str, value: Value) -> Iterator[tuple[str, Value]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{key}", inner)
    else:
        yield path, value


def ids_among(fields: Attributes) -> tuple[str, str]:
    """The trace id and the span id, under whichever names they have."""
    trace_id = span_id = ""
    for key, value in fields.items():
        if not isinstance(value, str) or len(value) < 16:
            continue
        name, written = _letters(key), text(value).lower().rpartition("/")[2]
        if both := _TRACEPARENT.fullmatch(written):
            trace_id = trace_id or both[1]
        elif not (re.fullmatch("[0-9a-f]+", written) and written.strip("0")):
            continue
        elif len(written) == 32 and (name == "tr" or name.endswith(("traceid", "trace"))):
            trace_id = written
        elif len(written) == 16 and (name == "sp" or name.endswith("spanid")):
            span_id = span_id if "parent" in name else written
    return trace_id, span_id


def _letters(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())
