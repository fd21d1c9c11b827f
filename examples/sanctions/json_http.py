"""The contract's rules for requests and answers, on the standard library's threaded server."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from ledgerline_contracts import (
    ERROR_STATUS,
    Detail,
    Envelope,
    Error,
    ErrorCode,
    ErrorEnvelope,
    Meta,
)
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_contracts.fields import MAX_BODY_BYTES

log = logging.getLogger(__name__)

ModelT = TypeVar("ModelT", bound=BaseModel)


class ApiError(Exception):
    def __init__(self, code: ErrorCode, message: str, details: Sequence[Detail] = ()) -> None:
        super().__init__(message)
        self.error = Error(code=code, message=message, details=list(details))


@dataclass(frozen=True)
class Request:
    id: str
    media_type: str
    body: bytes

    def parse(self, model: type[ModelT]) -> ModelT:
        if self.media_type != "application/json":
            raise ApiError("unsupported_media_type", "The body must be application/json.")
        if len(self.body) > MAX_BODY_BYTES:
            raise ApiError("payload_too_large", f"The body is over {MAX_BODY_BYTES} bytes.")
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            problems = error.errors()
        if problems[0]["type"] == "json_invalid":
            raise ApiError("malformed_request", "The body is not JSON.")
        details = [
            Detail(field=".".join(map(str, problem["loc"])), problem=problem["msg"])
            for problem in problems
        ]
        raise ApiError("invalid_request", "The request is not valid.", details)


Endpoint = Callable[[Request], BaseModel]
Routes = Mapping[str, Mapping[str, Endpoint]]  # By path, then by method.


class Server(ThreadingHTTPServer):
    request_queue_size = 1024  # The default of 5 drops connections in a burst.

    def __init__(self, address: tuple[str, int], routes: Routes) -> None:
        super().__init__(address, Handler)
        self.routes = routes


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"  # Keeps connections open.
    disable_nagle_algorithm = True  # Or the body waits for the headers to be acknowledged.

    def handle(self) -> None:
        with suppress(ConnectionError):  # A caller may give up and leave.
            super().handle()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Keep no access log: the endpoints write the lines that the contract asks for."""

    def answer(self) -> None:
        meta = self.read_meta()
        try:
            # The body comes first, or a refused one would be taken for the next request.
            request = Request(meta.request_id, self.headers.get_content_type(), self.read_body())
            data = self.find_endpoint()(request)
        except ApiError as failure:
            self.send_failure(failure.error, meta)
        except ConnectionError:
            raise
        except Exception:
            log.exception("unhandled exception request_id=%s", meta.request_id)
            self.send_failure(Error(code="internal_error", message="It failed.", details=[]), meta)
        else:
            self.send_envelope(200, Envelope(data=data, error=None, meta=meta))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def find_endpoint(self) -> Endpoint:
        methods = self.server.routes.get(self.path.partition("?")[0])
        if methods is None:
            raise ApiError("not_found", "There is no such path.")
        if self.command not in methods:
            raise ApiError("method_not_allowed", "This path has no such call.")
        return methods[self.command]

    def read_meta(self) -> Meta:
        try:
            return Meta(request_id=self.headers.get(REQUEST_ID_HEADER, ""))
        except ValidationError:
            return Meta(request_id=uuid4().hex)

    def read_body(self) -> bytes:
        """Read the whole body, but keep only enough to tell that it is too large."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.read_capped(self.parse_size(self.headers.get("Content-Length", "0"), 10))
        body = b""
        while size := self.parse_size(self.read_line().partition(";")[0], 16):
            body = (body + self.read_capped(size))[: MAX_BODY_BYTES + 1]
            self.read_line()
        while self.read_line():  # Trailers end with an empty line.
            pass
        return body

    def read_capped(self, size: int) -> bytes:
        kept = self.rfile.read(min(size, MAX_BODY_BYTES + 1))
        unread = size - len(kept)
        while unread and (discarded := self.rfile.read(min(unread, MAX_BODY_BYTES))):
            unread -= len(discarded)
        return kept

    def read_line(self) -> str:
        return self.rfile.readline(MAX_BODY_BYTES).decode("latin-1").strip()

    def parse_size(self, text: str, base: int) -> int:
        with suppress(ValueError):
            if (size := int(text, base)) >= 0:
                return size
        self.close_connection = True  # There is no telling where the next request starts.
        raise ApiError("malformed_request", "The length of the body is not valid.")

    def send_failure(self, error: Error, meta: Meta) -> None:
        envelope = ErrorEnvelope(data=None, error=error, meta=meta)
        self.send_envelope(ERROR_STATUS[error.code], envelope)

    def send_envelope(self, status: int, envelope: Envelope[BaseModel] | ErrorEnvelope) -> None:
        body = envelope.model_dump_json().encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header(REQUEST_ID_HEADER, envelope.meta.request_id)
        self.end_headers()
        self.wfile.write(body)
