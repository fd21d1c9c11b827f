"""Routing, request ids and the envelope."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from uuid import uuid4

from pydantic import BaseModel
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ledgerline_contracts import ERROR_STATUS, Error
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_contracts.operations import Operation

from .errors import ApiError
from .logs import log, request_id

Handler = Callable[[Request], Awaitable[BaseModel]]
Handlers = dict[Operation[Any], Handler]


def application(handlers: Handlers, more_routes: Sequence[BaseRoute]) -> Starlette:
    # One route for each path, so that a 405 names all of its methods in Allow.
    by_path: dict[str, Handlers] = defaultdict(dict)
    for operation, handler in handlers.items():
        by_path[operation.path][operation] = handler
    routes = [_route(path, of_path) for path, of_path in by_path.items()]
    app = Starlette(
        routes=[*routes, *more_routes], exception_handlers={HTTPException: _routing_error}
    )
    app.router.redirect_slashes = False
    return app


def _route(path: str, handlers: Handlers) -> Route:
    by_method = {operation.method: operation for operation in handlers}

    async def endpoint(request: Request) -> Response:
        _adopt_request_id(request)
        operation = by_method["GET" if request.method == "HEAD" else request.method]
        try:
            return _envelope(operation.status, data=await handlers[operation](request))
        except ApiError as refusal:
            return _refusal(refusal)
        except Exception:
            log.exception("unhandled exception in %s", operation.name)
            return _refusal(ApiError("internal_error", "Something went wrong on our side."))

    return Route(path, endpoint, methods=list(by_method))


async def _routing_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    _adopt_request_id(request)
    if error.status_code == 405:
        response = _refusal(ApiError("method_not_allowed", "This path has no such method."))
        response.headers.update(error.headers or {})
        return response
    return _refusal(ApiError("not_found", "There is no such path."))


def _adopt_request_id(request: Request) -> None:
    offered = request.headers.get(REQUEST_ID_HEADER, "")
    request_id.set(offered if re.fullmatch("[A-Za-z0-9_-]{1,64}", offered) else uuid4().hex)


def _refusal(refusal: ApiError) -> Response:
    return _envelope(ERROR_STATUS[refusal.error.code], error=refusal.error)


def _envelope(status: int, data: BaseModel | None = None, error: Error | None = None) -> Response:
    content = to_json({"data": data, "error": error, "meta": {"request_id": request_id.get()}})
    headers = {REQUEST_ID_HEADER: request_id.get()}
    return Response(content, status, headers, media_type="application/json")
