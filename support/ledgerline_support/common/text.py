"""Text on its way in from files, and out to consoles and reports."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import CannotRun

_MAX_FILE_BYTES = 1024 * 1024
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")
_PASSWORD = re.compile(r"(://[^:/@\s]*:)[^@\s]+(?=@)|(password=)[^\s&]+", re.IGNORECASE)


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


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters)"


def safe(text: str, secrets: Iterable[str] = ()) -> str:
    """Text with no password in it, and nothing that a terminal or an XML reader would act on."""
    for secret in secrets:
        text = text.replace(secret, "***")
    text = _PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", text)
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if abs(seconds) < 0.02 else f"{seconds * 1000:.0f} ms"
