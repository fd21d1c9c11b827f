"""The contract's operations, called on the judged stack."""

import json
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar, Unpack
from urllib.parse import quote, urlencode

from ledgerline_contracts import Page, Service, deadlines
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.operations import DataT, Operation

from .answers import Answer
from .http import Exchange, Http

ItemT = TypeVar("ItemT")

_MAX_PAGES = 2_000


def new_key() -> str:
    return uuid.uuid4().hex


class Request(TypedDict, total=False):
    # Bytes are sent as they are; anything else as JSON.
    body: object
    id: object
    query: Mapping[str, object]
    key: str | None
    request_id: str
    # None leaves out a header that would be sent.
    headers: Mapping[str, str | None]
    # Another address than the service's own, such as a proxy's.
    via: str


@dataclass(eq=False)
class Pending(Generic[DataT]):
    operation: Operation[DataT]
    future: Future[Exchange]

    def done(self) -> bool:
        return self.future.done()

    def answer(self) -> Answer[DataT]:
        return Answer(self.operation, self.future.result())


class Api:
    def __init__(self, http: Http, urls: Mapping[Service, str]) -> None:
        self.http = http
        self.urls = urls
        # Shown with a failure that has no exchange of its own. A successful read tells little.
        self.last_write_or_error: Exchange | None = None

    def prepare(self, operation: Operation[Any], **request: Unpack[Request]) -> Exchange:
        url = request.get("via", self.urls[operation.service])
        url += operation.path.replace("{id}", quote(str(request.get("id")), safe=""))
        if query := request.get("query"):
            url += f"?{urlencode(query)}"
        headers, content = {}, None
        if "body" in request:
            body = request["body"]
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers["Content-Type"] = "application/json"
        if (key := request.get("key")) is not None:
            headers[IDEMPOTENCY_HEADER] = key
        if "request_id" in request:
            headers[REQUEST_ID_HEADER] = request["request_id"]
        merged = {**headers, **request.get("headers", {})}
        sent = {name: value for name, value in merged.items() if value is not None}
        return Exchange(operation.method, url, sent, content)

    def send(self, operation: Operation[DataT], **request: Unpack[Request]) -> Pending[DataT]:
        """Starts a call and returns at once."""

        def record(future: Future[Exchange]) -> None:
            if future.cancelled() or future.exception():
                return
            succeeded = future.result().status == operation.status
            if operation.body or not succeeded:
                self.last_write_or_error = future.result()

        future = self.http.submit(self.prepare(operation, **request), deadlines.ANSWER)
        future.add_done_callback(record)
        return Pending(operation, future)

    def call(self, operation: Operation[DataT], **request: Unpack[Request]) -> Answer[DataT]:
        return self.send(operation, **request).answer()

    def get(self, operation: Operation[DataT], **request: Unpack[Request]) -> DataT:
        """The data of a call that must succeed."""
        return self.call(operation, **request).data

    def pages(
        self, operation: Operation[Page[ItemT]], id: object = None, limit: int = 100
    ) -> Iterator[list[ItemT]]:
        """Follows the cursors to the end, fetching each page only when it is asked for."""
        query: dict[str, object] = {"limit": limit}
        cursors: set[str] = set()
        while True:
            answer = self.call(operation, id=id, query=query)
            items, cursor = answer.data.items, answer.data.next_cursor
            if len(items) > limit or (cursor and len(items) < limit):
                seen = f"{len(items)} items and the cursor {cursor!r}"
                raise answer.failure(f"with {limit} items, or fewer on the last page", seen)
            yield items
            if cursor is None:
                return
            if cursor in cursors or len(cursors) >= _MAX_PAGES:
                raise answer.failure("with cursors that come to an end", f"{cursor!r}, on and on")
            cursors.add(cursor)
            query = {"limit": limit, "cursor": cursor}

    def everything(self, operation: Operation[Page[ItemT]], id: object = None) -> list[ItemT]:
        return [item for page in self.pages(operation, id) for item in page]
