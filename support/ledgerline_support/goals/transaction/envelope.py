"""Methods and request ids, at every service."""

from dataclasses import dataclass
from uuid import uuid4

from ledgerline_contracts import SERVICES, operations
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_contracts.operations import OPERATIONS
from ledgerline_support.client.api import Api
from ledgerline_support.client.cases import Cases
from ledgerline_support.client.routes import operation_at, unused_methods
from ledgerline_support.stack.stack import Stack


def call_unused_methods(stack: Stack, api: Api) -> Cases:
    cases = Cases()
    for operation in {(it.service, it.path): it for it in OPERATIONS}.values():
        path = operation.path.format(id=stack.manifest.probe_account_id)
        for method in unused_methods(operation):
            answer = api.call(operation_at(operation.service, method, path))
            cases.add(answer, "405 method_not_allowed")
    return cases


@dataclass
class RequestIds:
    cases: Cases

    @classmethod
    def offer(cls, api: Api, offers: list[tuple[str | None, str]]) -> "RequestIds":
        cases = Cases()
        for service in SERVICES:
            stray = operation_at(service, "GET", f"/api/{uuid4().hex}")
            for offered, outcome in offers:
                row, headers = {"outcome": outcome}, {REQUEST_ID_HEADER: offered}
                for operation in (operations.HEALTH[service], stray):
                    cases.rows.append((row, api.call(operation, headers=headers)))
        return cls(cases)

    def require_kept_or_replaced(self) -> None:
        made: set[str] = set()
        for row, answer in self.cases.rows:
            offered = answer.exchange.request_headers.get(REQUEST_ID_HEADER)
            given, echoed = answer.request_id, answer.exchange.headers.get(REQUEST_ID_HEADER)
            if row["outcome"] == "kept" and given != offered:
                raise answer.failure(f"with meta.request_id {offered!r}", repr(given))
            if row["outcome"] == "replaced":
                # A prefix is the offered id cut short, which would mix up two callers' requests.
                if given in made or (offered or "").startswith(given):
                    raise answer.failure("with a new request id", f"{given!r}, which is not new")
                made.add(given)
            if echoed != given:
                raise answer.failure(f"with the header {REQUEST_ID_HEADER}: {given}", repr(echoed))
