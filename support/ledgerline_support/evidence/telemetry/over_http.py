"""OTLP/HTTP, with the answers that its specification gives."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable
from typing import get_args

from aiohttp import web
from google.protobuf import json_format
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]

from ledgerline_contracts import Service

from .otlp import Export, Malformed, from_otlp_json, from_protobuf
from .records import Signal

MAX_EXPORT_BYTES = 8 * 2**20
PROTOBUF, JSON = "application/x-protobuf", "application/json"
_MAX_BYTES_IN_FLIGHT = 8 * MAX_EXPORT_BYTES
_READERS = {PROTOBUF: from_protobuf, "application/protobuf": from_protobuf, JSON: from_otlp_json}
_PATHS: dict[str, Signal] = {f"/v1/{signal}": signal for signal in get_args(Signal)}
_WINDOW_BITS = {"gzip": 16 + zlib.MAX_WBITS, "deflate": zlib.MAX_WBITS}
_TOO_LARGE = f"an export may have at most {MAX_EXPORT_BYTES // 2**20} MiB"


class _Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class OverHttp:
    # How long a request's body may take to arrive.
    seconds = 10.0

    def __init__(
        self,
        accept: Callable[[Export], Awaitable[None]],
        refused: Callable[[Service, str], None],
    ) -> None:
        self._accept, self._refused = accept, refused
        self._in_flight = 0

    async def answer(self, service: Service, request: web.BaseRequest) -> web.Response:
        in_json = request.content_type == JSON
        media_type = JSON if in_json else PROTOBUF
        try:
            await self._accept(await self._export(service, request))
        except _Refusal as refusal:
            reason = f"{request.method} {request.path} got {refusal.status}: {refusal.reason}"
            self._refused(service, reason)
            status = Status(message=refusal.reason)
            body = (
                json_format.MessageToJson(status).encode()
                if in_json
                else status.SerializeToString()
            )
            answer = web.Response(status=refusal.status, body=body, content_type=media_type)
            answer.force_close()
            return answer
        return web.Response(body=b"{}" if in_json else b"", content_type=media_type)

    async def _export(self, service: Service, request: web.BaseRequest) -> Export:
        if "Origin" in request.headers:
            raise _Refusal(403, "a web page may not export to this receiver")
        # Exporters that append the path to an address that ends in a slash double that slash.
        signal = _PATHS.get("/" + request.path.lstrip("/"))
        if signal is None:
            raise _Refusal(404, f"the paths are {', '.join(_PATHS)}")
        if request.method != "POST":
            raise _Refusal(405, "an export is a POST")
        if request.content_type not in _READERS:
            raise _Refusal(415, f"the Content-Type is {PROTOBUF} or {JSON}")
        encoding = request.headers.get("Content-Encoding", "identity").lower()
        if encoding not in ("identity", *_WINDOW_BITS):
            raise _Refusal(415, "the Content-Encoding is gzip, deflate or none")
        body = await self._body(request)
        try:
            plain = body if encoding == "identity" else _inflated(body, _WINDOW_BITS[encoding])
            return _READERS[request.content_type](service, signal, plain)
        except (Malformed, zlib.error) as error:
            raise _Refusal(400, f"the export cannot be decoded: {str(error)[:300]}") from None

    async def _body(self, request: web.BaseRequest) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(self.seconds):
                async for chunk in request.content.iter_any():
                    body += chunk
                    self._in_flight += len(chunk)
                    if len(body) > MAX_EXPORT_BYTES:
                        raise _Refusal(413, _TOO_LARGE)
                    if self._in_flight > _MAX_BYTES_IN_FLIGHT:
                        raise _Refusal(503, "too many large exports at once")
        except TimeoutError:
            raise _Refusal(408, f"the export did not end within {self.seconds:g} s") from None
        finally:
            self._in_flight -= len(body)
        return bytes(body)


def _inflated(body: bytes, window_bits: int) -> bytes:
    inflater = zlib.decompressobj(window_bits)
    plain = inflater.decompress(body, MAX_EXPORT_BYTES + 1)
    if len(plain) > MAX_EXPORT_BYTES:
        raise _Refusal(413, _TOO_LARGE)
    if not inflater.eof:
        raise Malformed("its compressed body is cut short")
    return plain
