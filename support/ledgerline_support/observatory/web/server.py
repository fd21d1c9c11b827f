"""Serves on loopback, to this machine's user and to no other site."""

import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.ports import LOOPBACK

# The words of a request's query and form.
Words = Mapping[str, str]
Handler = Callable[[Words], Response]

_LONGEST_BODY = 2**17
_OUR_NAMES = (LOOPBACK, "localhost")
_HEADERS = {
    # The page has no scripts, so none that telemetry might smuggle in could run.
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def route(method: str, path: str, handler: Handler) -> Route:
    """`handler` runs on a thread. Its CannotRun becomes a 400, with the `problem` in JSON."""

    async def endpoint(request: Request) -> Response:
        try:
            _require_own_site(request)
        except CannotRun as refusal:
            return JSONResponse({"problem": str(refusal)}, 403, _HEADERS)
        try:
            response = await run_in_threadpool(handler, await _words(request))
        except CannotRun as refusal:
            response = JSONResponse({"problem": str(refusal)}, 400)
        response.headers.update(_HEADERS)
        return response

    return Route(path, endpoint, methods=[method])


def serve(routes: Sequence[Route], cleanup: ExitStack, port: int = 0) -> str:
    """Returns the address."""
    try:
        listener = cleanup.enter_context(socket.create_server((LOOPBACK, port)))
    except OSError as error:
        raise CannotRun(f"Cannot serve the observatory on port {port}: {error.strerror}.") from None
    application = Starlette(routes=routes)
    server = uvicorn.Server(
        uvicorn.Config(
            application,
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=6,
        )
    )
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    cleanup.callback(thread.join)
    cleanup.callback(setattr, server, "should_exit", True)
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


def _require_own_site(request: Request) -> None:
    host = request.headers.get("host", "")
    # Another name means that a site has pointed its own name at this machine.
    if host.partition(":")[0].lower() not in _OUR_NAMES:
        raise CannotRun(f"The observatory answers only as {' or '.join(_OUR_NAMES)}.")
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site", "none")
    foreign = site not in ("same-origin", "none") or (origin and urlsplit(origin).netloc != host)
    opens_front_page = (request.method, request.url.path) == ("GET", "/") and not origin
    if foreign and not opens_front_page:
        raise CannotRun("The observatory takes no requests from other sites.")


async def _words(request: Request) -> Words:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LONGEST_BODY:
            raise CannotRun(f"The request is over {_LONGEST_BODY // 1024} KiB.")
    form = dict(parse_qsl(body.decode(errors="replace")))
    return {**request.query_params, **form, **request.path_params}
