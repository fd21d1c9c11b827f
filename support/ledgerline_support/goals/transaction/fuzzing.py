"""Sends generated requests through the suite's own client, which bounds and checks each answer."""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from ledgerline_contracts import operations
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER
from ledgerline_contracts.fields import UUID_PATTERN, IdempotencyKey
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_support.client.answers import Answer, problems
from ledgerline_support.client.api import Request
from ledgerline_support.client.cases import require_answer
from ledgerline_support.client.routes import operation_at, unused_methods
from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.books import Books

if TYPE_CHECKING:
    from schemathesis import Case

# Of the well-formed ids, this share is swapped for a real one, so that requests reach real logic.
_REAL_IDS = 0.8
_WRONG_METHOD_SHARE = 0.1
# Routers and proxies act on these before a service sees the path.
_UNROUTABLE = re.compile(r"^\.*$|[/\\;\x00]")
_KEY = TypeAdapter[str](IdempotencyKey)
_BAD_INPUT = ("malformed_request", "invalid_request", "payload_too_large")


@dataclass
class FuzzSession:
    books: Books
    seed: int
    chance: random.Random
    statuses: Counter[int] = field(default_factory=Counter)
    server_error: Failure | None = None
    misjudged: Failure | None = None

    @classmethod
    def run(cls, books: Books, count: int, seed: int) -> "FuzzSession":
        # Imported here, since schemathesis takes half a second to load.
        from ledgerline_support.traffic.generated import generate

        session = cls(books, seed, random.Random(seed))
        try:
            for operation, case in generate(count, session.chance):
                session._send(operation, case)
                if session.server_error or session.misjudged:
                    break
        except Failure as failure:
            raise session._with_seed(failure) from None
        return session

    def summary(self) -> str:
        statuses = ", ".join(f"{n} with {status}" for status, n in sorted(self.statuses.items()))
        return f"{self.statuses.total()} requests (LEDGERLINE_FUZZ_SEED={self.seed}): {statuses}"

    def require_no_server_error(self) -> None:
        if self.server_error:
            raise self._with_seed(self.server_error)

    def require_right_validation(self) -> None:
        if self.misjudged:
            raise self._with_seed(self.misjudged)

    def _with_seed(self, failure: Failure) -> Failure:
        failure.seen += f" (found with LEDGERLINE_FUZZ_SEED={self.seed})"
        return failure

    def _send(self, operation: Operation[Any], case: "Case[Any]") -> None:
        request = self._request(operation, case)
        if operation is operations.PAY:
            payload = case.body if isinstance(case.body, dict) else {}
            answer = self.books.bank.pay(payload, **request)
        else:
            answer = self.books.api.call(operation, **request)
        self._judge(answer, request)
        if self.chance.random() < _WRONG_METHOD_SHARE:
            stray = operation_at("gateway", self.chance.choice(unused_methods(operation)), "")
            refusal = self.books.api.call(replace(stray, path=operation.path), **request)
            self.statuses[refusal.exchange.status] += 1
            # A router that knows the id's form may not know the path at all.
            require_answer(refusal, "405 or 404" if "id" in request else "405")

    def _request(self, operation: Operation[Any], case: "Case[Any]") -> Request:
        # HTTP cannot carry every text in a header, and strips the spaces around it.
        texts = {name: str(value).strip() for name, value in (case.headers or {}).items()}
        headers = {name: it for name, it in texts.items() if re.fullmatch("[ -~]+", it)}
        query = {name: str(it)[:600] for name, it in (case.query or {}).items()}
        request = Request(key=headers.pop(IDEMPOTENCY_HEADER, None), headers=headers, query=query)
        if "{id}" in operation.path:
            manifest = self.books.stack.manifest
            real = manifest.sample_account_ids
            if operation is operations.GET_BOOKING:
                real = manifest.sample_transaction_ids
            drawn = unquote(str(case.path_parameters.get("id", "")))[:200]
            request["id"] = "x" if _UNROUTABLE.search(drawn) else self._maybe_real(drawn, real)
        if operation.body:
            request["body"] = self._body(case)
        return request

    def _body(self, case: "Case[Any]") -> bytes:
        body: Any = case.body
        if isinstance(body, bytes):
            return body
        if isinstance(body, dict):
            # Whether 5.0 is an integer is left open, so it is never sent.
            body |= {
                k: int(it) for k, it in body.items() if isinstance(it, float) and it.is_integer()
            }
            if "account_id" in body:
                body["account_id"] = self._maybe_real(
                    body["account_id"], [self.books.bank.account.id]
                )
            if type(body.get("category_id")) is int and self.chance.random() < _REAL_IDS:
                body["category_id"] = 1 + body["category_id"] % CATEGORY_COUNT
        return json.dumps(body, default=lambda _: None).encode()

    def _maybe_real(self, drawn: object, real: list[Any]) -> object:
        well_formed = isinstance(drawn, str) and re.fullmatch(UUID_PATTERN, drawn)
        swapped = well_formed and self.chance.random() < _REAL_IDS
        return str(self.chance.choice(real)) if swapped else drawn

    def _judge(self, answer: Answer[Any], request: Request) -> None:
        self.statuses[answer.exchange.status] += 1
        if answer.exchange.status >= 500:
            self.server_error = answer.failure("with no 5xx, whatever it is sent")
        elif model := answer.operation.body:
            try:
                model.model_validate_json(answer.exchange.request_body or b"")
                _KEY.validate_python(request["key"] or "absent")
            except ValidationError as error:
                if answer.code not in _BAD_INPUT:
                    self.misjudged = answer.failure(f"400 or 422 to {problems(error)}")
            else:
                if answer.code in _BAD_INPUT:
                    self.misjudged = answer.failure("a valid request with no validation error")
