"""What a span or a data point says, under the old semantic conventions or the current ones."""

import re

from .records import Attributes, Span, Value

_POSTGRES = ("postgresql", "postgres")
_REDIS = ("redis", "valkey")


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
