"""The suite as a traced caller."""

import secrets
from dataclasses import dataclass, field

from ledgerline_contracts.envelope import REQUEST_ID_HEADER


@dataclass(frozen=True)
class Caller:
    """The ids under which the suite makes a request, and by which it knows what that caused."""

    # Tempo's search drops an id's leading zeros.
    trace_id: str = field(default_factory=lambda: f"1{secrets.token_hex(16)[1:]}")
    span_id: str = field(default_factory=lambda: f"1{secrets.token_hex(8)[1:]}")
    request_id: str = field(default_factory=lambda: f"r{secrets.token_hex(12)}")
    sampled: bool = True

    @property
    def headers(self) -> dict[str, str]:
        traceparent = f"00-{self.trace_id}-{self.span_id}-{self.sampled:02d}"
        return {"traceparent": traceparent, REQUEST_ID_HEADER: self.request_id}
