"""Stands between the services, and words their answers as another implementation might."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode

from ledgerline_contracts import Service, deadlines, operations
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.services import DOWNSTREAM, url_variable
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.http import Exchange
from ledgerline_support.client.messages import chunk
from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.stack import NEEDS_CONTROL, Stack

# Each of these characters is lost, or changed, unless the cursor is encoded for a URL.
CURSOR_START = "a+b/c= &%41#?"
# Dots in front bring each cursor to the greatest length that the contract allows.
_FULL_LENGTH = 512
_LONGEST_CURSOR = _FULL_LENGTH - len(CURSOR_START)
_CALLERS: tuple[Service, ...] = ("gateway", "ledger")
_PASSED_HEADERS = ("Content-Type", IDEMPOTENCY_HEADER, REQUEST_ID_HEADER)
_ANOTHER_ZONE = timezone(-timedelta(hours=3, minutes=30))


class Relay:
    def __init__(self, stack: Stack, faults: Faults, cleanup: ExitStack) -> None:
        if not stack.override or stack.out_of_reach:
            reason = stack.out_of_reach or NEEDS_CONTROL
            raise Skipped(f"This needs to come between the services. {reason}")
        self._stack, self._faults = stack, faults
        # Each call so far: the service that it was for, and its request id.
        self.calls: set[tuple[Service, str]] = set()
        urls = {url_variable(service): self._listen(service, cleanup) for service in DOWNSTREAM}
        cleanup.callback(self._restart_callers, {})
        self._restart_callers(urls)

    def require_request_id_passed_on(self, answer: Answer[Any]) -> None:
        for service in _asked_for(answer):
            if (service, answer.request_id) not in self.calls:
                wanted = f"after a call to {service} with the request id {answer.request_id}"
                raise answer.failure(wanted, "no call with that X-Request-ID")

    def _restart_callers(self, urls: dict[str, str]) -> None:
        assert self._stack.override
        for caller in _CALLERS:
            self._faults.inflict(caller, "killed")
            # A service may take its own port from its own URL.
            others = {name: url for name, url in urls.items() if name != url_variable(caller)}
            self._stack.override(caller, others)
        self._faults.restore(*_CALLERS)

    def _listen(self, service: Service, cleanup: ExitStack) -> str:
        relay = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, wbufsize = "HTTP/1.1", -1

            def do_GET(self) -> None:
                relay._pass_on(service, self)

            do_POST = do_GET

            def log_message(self, *_: Any) -> None:
                pass

        server = cleanup.enter_context(_Server((self._stack.suite_host, 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        cleanup.callback(server.shutdown)
        return f"http://{self._stack.suite_host}:{server.server_port}"

    def _pass_on(self, service: Service, call: BaseHTTPRequestHandler) -> None:
        headers = {name: call.headers[name] for name in _PASSED_HEADERS if name in call.headers}
        self.calls.add((service, headers.get(REQUEST_ID_HEADER, "")))
        url = self._stack.addresses.urls[service] + _with_own_cursor(call.path)
        request = Exchange(call.command, url, headers, b"".join(_body_of(call)))
        answer = self._stack.http.submit(request, deadlines.ANSWER).result()
        try:
            body = json.dumps(_reworded(json.loads(answer.body)), indent=1).encode()
        except ValueError:
            body = answer.body
        call.send_response(answer.status or 502)
        call.send_header("content-type", "application/json; charset=utf-8")
        call.send_header(REQUEST_ID_HEADER.lower(), answer.headers.get(REQUEST_ID_HEADER, ""))
        call.send_header("transfer-encoding", "chunked")
        call.end_headers()
        call.wfile.write(b"".join(map(chunk, filter(None, [body[:40], body[40:]]))) + chunk(b""))


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_: Any) -> None:
        """A caller that is killed resets its connections."""


def _asked_for(answer: Answer[Any]) -> list[Service]:
    """The services without which this successful call of the gateway cannot be answered."""
    if answer.operation.idempotent:
        services: list[Service] = ["sanctions", "risk", "ledger"]
        converted = abs(answer.data.booked_minor) != answer.data.amount_minor
        return [*services, "fx"] if converted else services
    # The gateway may keep the categories, which only the seed writes.
    asked = [it for it in operations.PASSED_ON if it is not operations.LEDGER_CATEGORIES]
    return [it.service for it in asked if it.name == answer.operation.name]


def _body_of(call: BaseHTTPRequestHandler) -> Iterator[bytes]:
    if "Transfer-Encoding" not in call.headers:
        yield call.rfile.read(int(call.headers.get("Content-Length", 0)))
        return
    while size := int(call.rfile.readline().partition(b";")[0], 16):
        yield call.rfile.read(size + 2)[:size]
    call.rfile.readline()


def _with_own_cursor(target: str) -> str:
    """A cursor that has not come back whole is dropped or refused."""
    path, _, query = target.partition("?")
    values = dict(parse_qsl(query))
    cursor = values.pop("cursor", "")
    if len(cursor) > _LONGEST_CURSOR:
        values["cursor"] = cursor.partition(CURSOR_START)[2] or cursor
    return f"{path}?{urlencode(values)}" if values else path


def _reworded(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        known = {name: _reworded(it, name) for name, it in reversed(value.items())}
        return {"added_later": {"by": ["another", 1.5, None]}, **known}
    if isinstance(value, list):
        return [_reworded(it) for it in value]
    if key == "created_at" and isinstance(value, str):
        return datetime.fromisoformat(value).astimezone(_ANOTHER_ZONE).isoformat()
    if key == "next_cursor" and isinstance(value, str) and len(value) <= _LONGEST_CURSOR:
        return (CURSOR_START + value).rjust(_FULL_LENGTH, ".")
    return value
