"""Sets the flags of a running stack, and waits until they are in effect."""

from collections.abc import Iterable

from ledgerline_contracts import ChaosConfig, ChaosState, Service, deadlines, operations, preset
from ledgerline_support.common.errors import require
from ledgerline_support.common.waiting import eventually

from .answers import Answer
from .api import Api, Pending


def _body(config: ChaosConfig) -> dict[str, object]:
    return config.model_dump(include=set(ChaosConfig.model_fields))


class ChaosControl:
    def __init__(self, api: Api) -> None:
        self.api = api
        # The body of the last PUT; None while the flags are untouched.
        self.last_sent: object = None
        self.last_set: ChaosState | None = None

    def send(self, body: object) -> Pending[ChaosState]:
        self.last_sent = body
        return self.api.send(operations.PUT_CHAOS, body=body)

    def put(self, body: object) -> Answer[ChaosState]:
        return self.send(body).answer()

    def set(self, config: ChaosConfig) -> ChaosState:
        before = self.api.get(operations.GET_CHAOS)
        state = self.last_set = self.put(_body(config)).data
        changes_index = ("missing_index" in before.flags) != ("missing_index" in config.flags)
        seconds = deadlines.CHAOS_INDEX_CHANGE if changes_index else deadlines.CHAOS_IN_EFFECT
        self.await_version(state.version, seconds)
        return state

    def reset(self) -> None:
        """Makes the configuration clean again, if it was touched."""
        if self.last_sent not in (None, _body(preset("clean"))):
            clean = preset("clean")
            eventually(lambda: self.set(clean), deadlines.RECOVERY)

    def await_version(self, version: int, seconds: float) -> None:
        behind = list(self.api.urls)

        def all_report_it() -> None:
            seen = self._versions(behind)
            behind[:] = [service for service in behind if seen[service] != version]
            require(
                not behind,
                f"every service reports chaos version {version} in /healthz",
                ", ".join(f"{service} reports {seen[service]}" for service in behind),
                "how it follows the Redis key and channel ledgerline:chaos",
            )

        eventually(all_report_it, seconds)

    def _versions(self, services: Iterable[Service]) -> dict[Service, int]:
        asked = {service: self.api.send(operations.HEALTH[service]) for service in services}
        return {service: it.answer().data.chaos_version for service, it in asked.items()}
