"""Routing, request ids and the envelope."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from uuid import uuid4

from pydantic import BaseModel
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ledgerline_contracts import ERROR_STATUS, Error
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_contracts.operations import Operation

from .errors import ApiError
from .logs import log, request_id

Handler = Callable[[Request], Awaitable[BaseModel]]
Handlers = dict[Operation[Any], Handler]


def application(handlers: Handlers, more_routes: Sequence[BaseRoute]) -> Starlette:
    routes = [_route(operation, handler) for operation, handler in handlers.items()]
    app = Starlette(
        routes=[*routes, *more_routes],
        middleware=[Middleware(RequestIdMiddleware)],
        exception_handlers={
            ApiError: _api_error,
            HTTPException: _routing_error,
            Exception: _unhandled_error,
        },
    )
    app.router.redirect_slashes = False
    return app


def _route(operation: Operation[Any], handler: Handler) -> Route:
    async def answer(request: Request) -> Response:
        return _envelope(operation.status, data=await handler(request))

    # Starlette names the route after its function, such as `pay` or `history`.
    answer.__name__ = answer.__qualname__ = operation.name
    return Route(operation.path, answer, methods=[operation.method])


class RequestIdMiddleware:
    """Keeps the caller's request id if it is well formed, and otherwise makes one."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        offered = request.headers.get(REQUEST_ID_HEADER, "")
        request_id.set(offered if re.fullmatch("[A-Za-z0-9_-]{1,64}", offered) else uuid4().hex)
        await self._app(scope, receive, send)


async def _api_error(_: Request, error: Exception) -> Response:
    assert isinstance(error, ApiError)
    return _refusal(error)


async def _routing_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code == 405:
        response = _refusal(ApiError("method_not_allowed", "This path has no such method."))
        # Starlette's own header would name the methods of the path's first route alone.
        routes = [it for it in request.app.routes if it.matches(request.scope)[0] != Match.NONE]
        response.headers["Allow"] = ", ".join(method for it in routes for method in it.methods)
        return response
    return _refusal(ApiError("not_found", "There is no such path."))


async def _unhandled_error(_: Request, error: Exception) -> Response:
    log.error("unhandled exception", exc_info=error)
    response = _refusal(ApiError("internal_error", "Something went wrong on our side."))
    # The exception goes on to uvicorn, which closes the connection. A caller must not reuse it.
    response.headers["Connection"] = "close"
    return response


def _refusal(refusal: ApiError) -> Response:
    return _envelope(ERROR_STATUS[refusal.error.code], error=refusal.error)


def _envelope(status: int, data: BaseModel | None = None, error: Error | None = None) -> Response:
    if model := data or error:
        # The contract's models are built on first use. Before pydantic 2.14, to_json builds none.
        model.model_rebuild()
    content = to_json({"data": data, "error": error, "meta": {"request_id": request_id.get()}})
    headers = {REQUEST_ID_HEADER: request_id.get()}
    return Response(content, status, headers, media_type="application/json")
