"""A request as HTTP/1.1 writes it, and the headers of an answer."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

_PORTS = {"http": 80, "https": 443}
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Origin(NamedTuple):
    host: str
    port: int
    tls: bool


class Headers(Mapping[str, str]):
    """Names in any letter case. The values of a repeated name are joined with commas."""

    def __init__(self, fields: Iterable[tuple[bytes, bytes]]) -> None:
        self._values: dict[str, str] = {}
        for raw_name, raw_value in fields:
            name, value = raw_name.decode().lower(), raw_value.strip().decode("latin-1")
            self._values[name] = f"{self._values[name]}, {value}" if name in self._values else value

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def request_head(
    method: str, url: str, headers: Mapping[str, str], length: int | None
) -> tuple[Origin, bytes]:
    """Where to connect, and all that comes before a body of `length` bytes, or in chunks if None.

    Raises ValueError for what HTTP cannot carry.
    """
    origin, template = _template(method, url, *headers)
    values = tuple(headers.values())
    text = "".join(values)
    if "\r" in text or "\n" in text or "\x00" in text:
        raise ValueError("a header holds a line break or NUL")
    head = template % values
    if length or (length == 0 and method in ("POST", "PUT", "PATCH")):
        return origin, f"{head}Content-Length: {length}\r\n\r\n".encode()
    return origin, f"{head}\r\n".encode()


def chunk(content: bytes) -> bytes:
    """An empty one ends the body."""
    return b"%x\r\n%s\r\n" % (len(content), content)


# Taking a URL apart costs more than all the rest of a call under load.
@lru_cache(maxsize=1024)
def _template(method: str, url: str, *names: str) -> tuple[Origin, str]:
    """The request line and the headers, with `%s` for the value of each of `names`."""
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise ValueError("the URL must begin with http:// or https:// and a host")
    if not all(map(_TOKEN.fullmatch, (method, *names))):
        raise ValueError("the method and the names of headers must be single words")
    origin = Origin(parts.hostname, parts.port or _PORTS[parts.scheme], parts.scheme == "https")
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    usual = {
        "Host": parts.netloc.rpartition("@")[2].encode("idna").decode(),
        "Accept": "*/*",
        "Accept-Encoding": "identity",
        "User-Agent": "ledgerline-acceptance",
    }
    if parts.username or parts.password:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        usual["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    given = {name.title() for name in names}
    target = quote(target, safe="%/:?@!$&'()*+,;=[]")
    lines = [f"{method} {target} HTTP/1.1"]
    lines += [f"{name}: {value}" for name, value in usual.items() if name not in given]
    fixed = "".join(f"{line}\r\n" for line in lines).replace("%", "%%")
    return origin, fixed + "".join(f"{name.replace('%', '%%')}: %s\r\n" for name in names)
