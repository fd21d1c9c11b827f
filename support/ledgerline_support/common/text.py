"""Text on its way in from files, and out to consoles and reports."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from .errors import CannotRun

_MAX_FILE_BYTES = 1024 * 1024
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")
_PASSWORD = re.compile(r"(://[^:/@\s]*:)[^@\s]+(?=@)|(password=)[^\s&]+", re.IGNORECASE)
# A password such as `postgres` or `1234` is everyday text too, and masking that would tell it.
_EVERYDAY = re.compile("[A-Za-z]{1,12}|[0-9]{1,8}|.{1,5}")
_BEFORE_A_PASSWORD = r"(?i:pass(?:word|wd)?|pwd|\bauth)\b[\s\\\"':=,]{1,8}"
_SHORTEST_PIECE = 8
_LONGEST_PASSWORD = 1024
_hidden: set[str] = set()


def meaningful_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered, trimmed lines of a small text file, less blank lines and comments."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CannotRun(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CannotRun(f"Cannot read {path}: it is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > _MAX_FILE_BYTES:
        raise CannotRun(f"Cannot read {path}: it is larger than 1 MiB.")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.strip().startswith("#"):
            yield number, line.strip()


def hide(passwords: Iterable[str]) -> None:
    """Has `shorten` and `safe` mask these from now on."""
    _hidden.update(passwords)


def shorten(text: str, length: int) -> str:
    """Masks before it cuts, since half a password is no longer known for one."""
    if len(text) <= length:
        return text
    start = _masked(text[: length + _LONGEST_PASSWORD], _hidden)
    return f"{start[:length]}… ({len(text):,} characters)"


def safe(text: str, secrets: Iterable[str] = ()) -> str:
    """Text with no password in it, and nothing that a terminal or an XML reader would act on."""
    text = _masked(text, {*_hidden, *secrets})
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _masked(text: str, passwords: set[str]) -> str:
    for password in sorted(filter(None, passwords), key=len, reverse=True):
        if _EVERYDAY.fullmatch(password):
            text = re.sub(rf"({_BEFORE_A_PASSWORD}){re.escape(password)}(?!\w)", r"\1***", text)
        else:
            for piece in _pieces(password):
                text = text.replace(piece, "***")
    return _PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", text)


@cache
def _pieces(password: str) -> list[str]:
    """The password, and what a cut made elsewhere could leave of it, longest first."""
    sizes = range(len(password) - 1, _SHORTEST_PIECE - 1, -1)
    ends = [end for size in sizes for end in (password[:size], password[-size:])]
    return [password, *(end for end in ends if re.search("[0-9]", end))]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if abs(seconds) < 0.02 else f"{seconds * 1000:.0f} ms"
