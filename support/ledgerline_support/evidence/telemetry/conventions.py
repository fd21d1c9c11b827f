"""What a span or a data point says, under the old semantic conventions or the current ones."""

import re

from .records import Attributes, Point, Span, Value

_POSTGRES = ("postgresql", "postgres")
_REDIS = ("redis", "valkey")
_UNIT_WORDS = {
    **dict.fromkeys(["seconds", "second", "secs"], "s"),
    **dict.fromkeys(["milliseconds", "millisecond", "millis", "ms"], "ms"),
    **dict.fromkeys(["microseconds", "micros", "\N{MICRO SIGN}s"], "us"),
    **dict.fromkeys(["nanoseconds", "nanos"], "ns"),
    **dict.fromkeys(["bytes", "byte"], "By"),
}
_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_BYTES = {"By": 1, "kBy": 1e3, "KiBy": 2**10, "MBy": 1e6, "MiBy": 2**20}


def first(attributes: Attributes, *keys: str) -> str:
    return next((text(attributes[key]) for key in keys if attributes.get(key) is not None), "")


def text(value: Value) -> str:
    return "" if value is None else str(value)


def service_name(resource: Attributes) -> str:
    return first(resource, "service.name")


def method(attributes: Attributes) -> str:
    return first(attributes, "http.request.method", "http.method")


def route(attributes: Attributes) -> str:
    return first(attributes, "http.route")


def status(attributes: Attributes) -> int | None:
    code = first(attributes, "http.response.status_code", "http.status_code")
    return int(code) if re.fullmatch("[0-9]{3}", code) else None


def statement(attributes: Attributes) -> str:
    return first(attributes, "db.query.text", "db.statement")


def store(span: Span) -> str:
    """The store that a span calls, as "postgres" or "redis"; otherwise empty."""
    system = first(span.attributes, "db.system.name", "db.system").lower()
    if system in _REDIS:
        return "redis"
    # Wrappers of a generic SQL interface, such as Go's otelsql, may not know what is behind it.
    if system in _POSTGRES or system == "other_sql" or (not system and statement(span.attributes)):
        return "postgres"
    return ""


def unit_in(name: str) -> str:
    """The unit that a name such as `request_duration_seconds` declares, as OTLP writes it."""
    words = reversed(re.split("[._]", name.lower()))
    return next((_UNIT_WORDS[word] for word in words if word in _UNIT_WORDS), "")


def seconds_per_unit(point: Point) -> float:
    """0 unless the metric declares a unit of time."""
    return _SECONDS.get(_unit(point), 0)


def bytes_per_unit(point: Point) -> float:
    return _BYTES.get(_unit(point), 0)


def _unit(point: Point) -> str:
    return unit_in(point.unit) or point.unit or unit_in(point.name)
