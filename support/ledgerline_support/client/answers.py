"""An exchange, held against the contract."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from ledgerline_contracts import ERROR_STATUS, Error, ErrorCode, ErrorEnvelope, operations
from ledgerline_contracts.operations import DataT, Operation
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.text import shorten

from .http import Exchange

ModelT = TypeVar("ModelT", bound=BaseModel)


def label(operation: Operation[Any]) -> str:
    return f"{operation.method} {operation.path} at {operation.service}"


def _behind(operation: Operation[Any]) -> str:
    """Who else has a hand in the gateway's answer."""
    if operation == operations.PAY:
        return "gateway, which asks sanctions, risk and then ledger; ledger books and keeps keys"
    owners = [it.service for it in operations.PASSED_ON if it.public() == operation]
    return f"gateway, which passes this call on to {owners[0]}" if owners else ""


def problems(error: ValidationError) -> str:
    found = [
        f"{'.'.join(map(str, problem['loc'])) or 'the whole'}: {problem['msg']}"
        + ("" if problem["type"] == "missing" else f", not {shorten(repr(problem['input']), 60)}")
        for problem in error.errors()[:3]
    ]
    return "; ".join(found)


class Answer(Generic[DataT]):
    """Making one raises a Failure unless the exchange is within the contract of its operation."""

    def __init__(self, operation: Operation[DataT], exchange: Exchange) -> None:
        self.operation = operation
        self.exchange = exchange
        self.error: Error | None = None
        if exchange.status == operation.status:
            envelope = self._parse(operation.envelope)
            self._data, self.request_id = envelope.data, envelope.meta.request_id
            return
        if 0 < exchange.status < 400:
            redirect = " (redirects are never followed)" if exchange.status >= 300 else ""
            raise self.failure(f"{operation.status} or an error", f"{exchange.status}{redirect}")
        refusal = self._parse(ErrorEnvelope)
        self.error, self.request_id = refusal.error, refusal.meta.request_id
        code = refusal.error.code
        if exchange.status != ERROR_STATUS[code]:
            raise self.failure(f"the status {ERROR_STATUS[code]} with the code {code}")
        if code not in operation.errors:
            raise self.failure(f"{operation.status} or one of {', '.join(operation.errors)}")

    @property
    def code(self) -> ErrorCode | None:
        return self.error.code if self.error else None

    @property
    def data(self) -> DataT:
        """What a successful answer holds. Any other answer fails the scenario."""
        self.require_success()
        return self._data

    def require_success(self) -> None:
        if self.error:
            raise self.failure(str(self.operation.status))

    def expect(self, *codes: ErrorCode) -> None:
        if self.code not in codes:
            raise self.failure(" or ".join(f"{ERROR_STATUS[code]} {code}" for code in codes))

    def failure(self, wanted: str, seen: str = "", look: str = "") -> Failure:
        look = look or _behind(self.operation)
        failure = Failure(f"{label(self.operation)} answers {wanted}", seen or str(self), look)
        failure.exchange = str(self.exchange)
        if self.exchange.timed_out:
            failure.timed_out, failure.margin = True, 0.5
        return failure

    def __str__(self) -> str:
        if self.error:
            return f"{self.exchange.status} {self.error.code}: {shorten(self.error.message, 200)}"
        return self.exchange.problem or str(self.exchange.status)

    def _parse(self, model: type[ModelT]) -> ModelT:
        exchange = self.exchange
        if exchange.problem:
            raise self.failure("in the envelope")
        if exchange.media_type != "application/json":
            seen = f"{exchange.status} as {exchange.media_type or 'no content type'}"
            raise self.failure("in the envelope, as application/json", seen)
        try:
            return model.model_validate(from_json(exchange.body, allow_inf_nan=False))
        except ValidationError as error:
            seen = f"{exchange.status} with {problems(error)}"
            look = f"`ledgerline export openapi --service {self.operation.service}`"
            raise self.failure("in the envelope, as the contract's model", seen, look) from None
        except ValueError as error:
            raise self.failure("in JSON", f"{exchange.status} with garbage ({error})") from None
