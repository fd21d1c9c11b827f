"""What the load driver sends, and what it gets back."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


# Named tuples, because a frozen dataclass takes several times as long to make.
class Call(NamedTuple):
    method: str
    url: str
    body: bytes | None = None
    headers: Mapping[str, str] = MappingProxyType({})


class Reply(NamedTuple):
    """`status` is 0 when no complete HTTP answer came, and `problem` then says why.

    `planned` and `finished` are readings of `time.monotonic()`; the latency is their difference.
    """

    status: int
    body: bytes
    content_type: str
    problem: str
    planned: float
    finished: float
