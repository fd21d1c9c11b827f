"""The chaos configuration: each flag's parameters, and the presets."""

from typing import Any

from pydantic import ConfigDict, Field, with_config

# pydantic needs this TypedDict before Python 3.12, and brings the package with it.
from typing_extensions import TypedDict

from .fields import Count, RequestModel


def _parameter(default: int, lowest: int, highest: int, *, nightmare: int) -> Any:
    return Field(default, ge=lowest, le=highest, json_schema_extra={"x-nightmare": nightmare})


class NoParameters(RequestModel):
    pass


class SlowDependency(RequestModel):
    delay_ms: int = _parameter(500, 1, 10_000, nightmare=1_000)


class TailLatency(RequestModel):
    nth: int = _parameter(10, 2, 1_000, nightmare=40)
    delay_ms: int = _parameter(500, 1, 10_000, nightmare=200)


class PoolStarvation(RequestModel):
    size: int = _parameter(2, 1, 8, nightmare=4)


class BlockingEventLoop(RequestModel):
    block_ms: int = _parameter(250, 1, 2_000, nightmare=5)


class RetryStorm(RequestModel):
    attempts: int = _parameter(5, 3, 50, nightmare=5)


class UnboundedCache(RequestModel):
    kib_per_request: int = _parameter(256, 4, 4_096, nightmare=64)
    ceiling_mib: int = _parameter(512, 8, 2_048, nightmare=256)


class SlowConsumer(RequestModel):
    delay_ms: int = _parameter(500, 1, 5_000, nightmare=150)


class ColdCache(RequestModel):
    load_ms: int = _parameter(500, 1, 1_000, nightmare=300)


@with_config(ConfigDict(extra="forbid", strict=True))
class Flags(TypedDict, total=False):
    """A flag that is present is on."""

    slow_dependency: SlowDependency
    tail_latency: TailLatency
    n_plus_one: NoParameters
    missing_index: NoParameters
    pool_starvation: PoolStarvation
    lock_contention: NoParameters
    blocking_event_loop: BlockingEventLoop
    chatty_sanctions: NoParameters
    retry_storm: RetryStorm
    unbounded_cache: UnboundedCache
    slow_consumer: SlowConsumer
    cold_cache: ColdCache
    unhandled_exception: NoParameters
    healthcheck_cascade: NoParameters


class ChaosConfig(RequestModel):
    """The body of `PUT /api/chaos`. It replaces the whole configuration."""

    flags: Flags
    rate_ttl_seconds: int = Field(60, ge=1, le=3_600)


class ChaosState(ChaosConfig):
    """The stored configuration, with every default filled in."""

    model_config = ConfigDict(extra="ignore")

    version: Count = Field(description="Rises with each accepted PUT; 0 before the first.")
