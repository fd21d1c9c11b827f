"""Cursor paging by sort key. Unlike an offset, a key stays put while rows arrive."""

from collections.abc import Callable
from typing import TypeVar

from starlette.requests import Request

from ledgerline_contracts import Page

from . import parsing

ItemT = TypeVar("ItemT")

_ABOVE_EVERY_SEQ = 2**63 - 1


def seq_below(request: Request) -> int:
    position = parsing.cursor(request, parsing.WHOLE_NUMBER)
    return _ABOVE_EVERY_SEQ if position is None else position


def page(items: list[ItemT], limit: int, key: Callable[[ItemT], object]) -> Page[ItemT]:
    """A page from up to `limit + 1` items; the extra one shows that more follow."""
    more = len(items) > limit
    return Page(items=items[:limit], next_cursor=str(key(items[limit - 1])) if more else None)
