"""Calls to the other services."""

import asyncio
from collections.abc import Mapping
from uuid import UUID

import aiohttp
from pydantic import BaseModel, ValidationError

from ledgerline_contracts import ErrorEnvelope, Service, deadlines
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.operations import DataT, Operation

from . import settings
from .errors import ApiError
from .logs import request_id
from .runtime import Runtime

_TIMEOUTS: dict[Service, float] = {
    "sanctions": deadlines.CHECK_TIMEOUT,
    "risk": deadlines.CHECK_TIMEOUT,
    # Long enough for ledger to finish its own wait for a lock.
    "ledger": deadlines.LOCK_WAIT + 0.5,
    "fx": 1.5,
    "insights": 1.0,
    "notifier": 1.0,
}


class Peers:
    def __init__(self, runtime: Runtime) -> None:
        # A restarted container can come back at another address, so names are not cached.
        # A limit on connections would be a bottleneck that no flag accounts for.
        connector = aiohttp.TCPConnector(limit=0, use_dns_cache=False)
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            # `call` keeps the time.
            timeout=aiohttp.ClientTimeout(),
        )
        runtime.cleanup.push_async_callback(self._session.close)

    async def call(
        self,
        operation: Operation[DataT],
        body: BaseModel | None = None,
        *,
        path_id: UUID | None = None,
        query: Mapping[str, str] | None = None,
        key: str | None = None,
    ) -> DataT:
        """The answer's data. An error answer is raised, so that it passes on to our caller."""
        service = operation.service
        headers = self._headers()
        if key:
            headers[IDEMPOTENCY_HEADER] = key
        try:
            async with (
                asyncio.timeout(_TIMEOUTS[service]),
                self._session.request(
                    operation.method,
                    settings.url(service) + operation.path.format(id=path_id),
                    params=query,
                    data=body.model_dump_json() if body else None,
                    headers=headers,
                    allow_redirects=False,
                ) as response,
            ):
                content = await response.read()
            if response.status == operation.status:
                return operation.envelope.model_validate_json(content).data
            error = ErrorEnvelope.model_validate_json(content).error
        except TimeoutError:
            raise ApiError("dependency_timeout", f"{service} took too long.") from None
        except aiohttp.ClientError:
            raise ApiError("dependency_unavailable", f"{service} cannot be reached.") from None
        except ValidationError as breach:
            problem = breach.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "body"
            message = f"{service} answered outside the contract ({where}: {problem['msg']})."
            raise ApiError("dependency_unavailable", message) from None
        raise ApiError(error.code, error.message, error.details)

    def _headers(self) -> dict[str, str]:
        return {REQUEST_ID_HEADER: request_id.get(), "Content-Type": "application/json"}
