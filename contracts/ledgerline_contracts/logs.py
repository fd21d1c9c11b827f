"""The log lines that the suite counts. A line counts only if it also holds the request id."""

import json
import re
from collections.abc import Iterator

LOOKUP_LINE = re.compile("lookup", re.IGNORECASE)
HEALTHZ_LINE = re.compile("healthz")
UNHANDLED_LINE = re.compile("unhandled", re.IGNORECASE)

# A file and a line number, as Python, Go, Node, Java, .NET, Ruby, Rust and PHP print them.
TRACE_FRAME = re.compile(r'\w\.[A-Za-z]{1,6}(:|", line |:line |\()[0-9]+')
_FRAME_WITH_PATH = re.compile(rf"[\w./@+-]{{0,200}}{TRACE_FRAME.pattern}")
# Every thread starts in these, whether or not the program has line tables of its own.
_C_LIBRARY = re.compile(r"(^|/)(nptl|sysdeps|csu|g?libc[\w.-]*|musl[\w.-]*)/|libc[-_]start")
_PLACE_KEYS = (("file", "filename", "source"), ("line", "lineno", "linenumber", "line_number"))


def as_text(line: str) -> str:
    """A log line as the rules read it: a JSON object becomes its keys and unescaped values."""
    if line.lstrip().startswith("{"):
        try:
            return " ".join(_words(json.loads(line)))
        except (ValueError, RecursionError):
            pass
    return line


def trace_frames(text: str) -> set[str]:
    """The distinct frames with a file and a line, but for those of the C library."""
    frames = (found[0] for found in _FRAME_WITH_PATH.finditer(text))
    return {frame for frame in frames if not _C_LIBRARY.search(frame)}


def _words(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        fields = {key.lower(): it for key, it in value.items()}
        files, lines = ([fields[it] for it in keys if it in fields] for keys in _PLACE_KEYS)
        # A structured frame, such as {"filename": "pay.py", "lineno": 7}.
        yield from (f"{file}:{line}" for file, line in zip(files, lines, strict=False))
        for key, it in value.items():
            yield key
            yield from _words(it)
    elif isinstance(value, list):
        for it in value:
            yield from _words(it)
    else:
        yield str(value)
