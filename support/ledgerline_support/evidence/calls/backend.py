"""A real back end's HTTP API. Nothing that is wrong with it is ever blamed on the stack."""

import json
import time
from collections.abc import Callable, Mapping
from typing import ClassVar, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from ledgerline_support.client.http import Exchange, Http
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.common.text import shorten
from ledgerline_support.common.waiting import wait_until

from .fenced import Count, Question

ModelT = TypeVar("ModelT", bound=BaseModel)

_MAX_BYTES = 16 * 2**20
# Either way from now, since the clock of a container's machine may be off.
WINDOW_SECONDS = 300


class NotYet(Exception):
    """The back end may give the answer later. Says why not now, unless the call is just missing."""


class Backend:
    name: ClassVar[str]
    how_to_feed: ClassVar[str]
    # How long it may take to make what it was sent searchable, in seconds.
    patience: float

    def __init__(self, http: Http, url: str, feeding_problem: Callable[[], str]) -> None:
        self._http, self._url, self._feeding_problem = http, url, feeding_problem

    def __str__(self) -> str:
        return f"{self.name} at {self._url}"

    def count(self, question: Question) -> Count:
        reason = ""

        def attempt() -> Count | None:
            nonlocal reason
            try:
                return self._count_now(question)
            except NotYet as why:
                reason = str(why)
                return None

        if count := wait_until(attempt, self.patience, longest_pause=0.5):
            return count
        reason = reason or self._why_missing(question)
        forwarding = f" Forwarding failed: {it}." if (it := self._feeding_problem()) else ""
        raise Inconclusive(f"After {self.patience:g} s, {self} {reason}{forwarding}")

    def _why_missing(self, question: Question) -> str:
        try:
            if self._is_empty():
                return f"is empty: it holds nothing of the last five minutes. {self.how_to_feed}"
        except NotYet as why:
            return str(why)
        return (
            f"holds recent data, but not a call that the suite made to {question.service}. Either "
            f"it is still ingesting, or {question.service} does not feed it. {self.how_to_feed}"
        )

    def _count_now(self, question: Question) -> Count:
        raise NotImplementedError

    def _is_empty(self) -> bool:
        raise NotImplementedError

    def _get(self, path: str, query: Mapping[str, object], accept: str) -> Exchange:
        url = f"{self._url}{path}?{urlencode(query)}".rstrip("?")
        exchange = self._http.submit(
            Exchange("GET", url, {"Accept": accept}), 15, _MAX_BYTES
        ).result()
        if exchange.problem:
            raise Inconclusive(f"{self} cannot be reached: {exchange.problem}. Is it running?")
        if exchange.status >= 500 or exchange.status == 429:
            raise NotYet(f"is not ready: {_said(exchange)}.")
        return exchange

    def _ask(self, path: str, query: Mapping[str, object], model: type[ModelT]) -> ModelT:
        exchange = self._get(path, query, "application/json")
        try:
            if exchange.status == 200:
                return model.model_validate_json(exchange.body)
        except ValidationError:
            pass
        raise self._strange(path, exchange)

    def _strange(self, path: str, exchange: Exchange) -> Inconclusive:
        return Inconclusive(
            f"{self} does not answer {path} as {self.name} does: {_said(exchange)}. "
            f"--{self.name.lower()} takes the address of its query API."
        )


def window() -> dict[str, int]:
    now = int(time.time())
    return {"start": now - WINDOW_SECONDS, "end": now + WINDOW_SECONDS}


def quoted(text: str) -> str:
    """As a string of LogQL or TraceQL, both of which escape as Go does."""
    return json.dumps(text, ensure_ascii=False)


def _said(exchange: Exchange) -> str:
    return f"{exchange.status} {shorten(exchange.body.decode(errors='replace').strip(), 200)}"
