"""The error that becomes an answer."""

from collections.abc import Sequence

from pydantic import ValidationError

from ledgerline_contracts import Detail, Error, ErrorCode


class ApiError(Exception):
    """Raised anywhere below a handler, this is answered in the envelope with its code's status."""

    def __init__(self, code: ErrorCode, message: str, details: Sequence[Detail] = ()) -> None:
        super().__init__(message)
        self.error = Error(code=code, message=message, details=list(details))


def invalid(error: ValidationError, name: str = "body") -> ApiError:
    """A 422 that names each bad field, and never echoes a value."""
    details = [
        Detail(field=".".join(map(str, problem["loc"])) or name, problem=problem["msg"])
        for problem in error.errors()
    ]
    return ApiError("invalid_request", "The request is not valid.", details)
