"""A search of the log records."""

from ledgerline_support.observatory.store import Reader, Row

MOST_RECORDS = 100
_AT_LEAST = {"warn": "('warn', 'error', 'fatal')", "error": "('error', 'fatal')"}


def search(reader: Reader, text: str, service: str, level: str) -> list[Row]:
    """The latest records that hold each word of `text`, in any case and in any field."""
    words = {f"word{n:02}": word.lower() for n, word in enumerate(text.split()[:10])}
    conditions = [
        f"(contains(lower(message), ${word}) OR contains(lower(attributes), ${word})"
        f" OR starts_with(trace_id, ${word}))"
        for word in words
    ]
    if service:
        conditions.append("service = $service")
    if level in _AT_LEAST:
        conditions.append(f"level IN {_AT_LEAST[level]}")
    return reader.rows(
        f"""SELECT * REPLACE (epoch(time) AS time) FROM (
            SELECT time, service, level, message, trace_id, attributes FROM stored.logs
            WHERE {" AND ".join(conditions) or "true"} ORDER BY time DESC LIMIT {MOST_RECORDS}
        ) ORDER BY time DESC""",
        service=service,
        **words,
    )


def writers(reader: Reader) -> list[str]:
    rows = reader.rows("SELECT DISTINCT service FROM stored.logs ORDER BY service LIMIT 50")
    return [row["service"] for row in rows]
