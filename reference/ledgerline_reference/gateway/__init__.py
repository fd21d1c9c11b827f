"""Gateway: the public API, the web page and chaos control."""

import asyncio
from pathlib import Path

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ledgerline_contracts import Health, operations
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.services import DOWNSTREAM

from ..common import parsing
from ..common.peers import Peers
from ..common.runtime import Runtime
from ..common.web import Handler, Handlers
from .chaos_control import ChaosControl
from .payments import Payments

_PAGE = Path(__file__).parent / "page"


async def start(runtime: Runtime) -> Handlers:
    peers = Peers(runtime)
    control = ChaosControl(runtime.redis)

    async def health(request: Request) -> Health:
        if "healthcheck_cascade" in runtime.chaos.flags:
            probes = [peers.call(operations.HEALTH[service]) for service in DOWNSTREAM]
            await asyncio.gather(*probes, return_exceptions=True)
        return await runtime.health(request)

    runtime.static_routes.append(_file("/", _PAGE / "index.html"))
    runtime.static_routes += [_file(f"/page/{file.name}", file) for file in _PAGE.iterdir()]
    return {
        **{operation.public(): _pass_on(peers, operation) for operation in operations.PASSED_ON},
        operations.PAY: Payments(peers, runtime.chaos).pay,
        operations.GET_CHAOS: control.read,
        operations.PUT_CHAOS: control.replace,
        operations.HEALTH["gateway"]: health,
    }


def _pass_on(peers: Peers, operation: Operation[BaseModel]) -> Handler:
    async def pass_on(request: Request) -> BaseModel:
        return await peers.call(
            operation,
            await parsing.body(request, operation.body) if operation.body else None,
            path_id=parsing.path_id(request) if request.path_params else None,
            query=parsing.page_query(request) if operation.paged else None,
        )

    return pass_on


def _file(path: str, file: Path) -> Route:
    async def page_file(_: Request) -> Response:
        return FileResponse(file, headers={"Content-Security-Policy": "default-src 'self'"})

    return Route(path, page_file)
