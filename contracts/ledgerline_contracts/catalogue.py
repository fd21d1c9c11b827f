"""The fourteen pathologies. This file is a spoiler."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from pydantic import TypeAdapter

from .chaos import ChaosConfig, Flags
from .services import Service

Preset = Literal["clean", "nightmare"]
PRESETS: tuple[Preset, ...] = get_args(Preset)


@dataclass(frozen=True)
class Parameter:
    name: str
    default: int
    lowest: int
    highest: int
    nightmare: int


@dataclass(frozen=True)
class Flag:
    number: str
    name: str
    service: Service
    behaviour: str
    signal: str

    @property
    def parameters(self) -> list[Parameter]:
        return _parameters()[self.name]


@cache
def _parameters() -> dict[str, list[Parameter]]:
    schema = TypeAdapter(Flags).json_schema()
    return {
        flag: [
            Parameter(name, it["default"], it["minimum"], it["maximum"], it["x-nightmare"])
            for name, it in schema["$defs"][link["$ref"].split("/")[-1]]["properties"].items()
        ]
        for flag, link in schema["properties"].items()
    }


_CATALOGUE = [
    Flag(
        "6.1",
        "slow_dependency",
        "risk",
        "Risk waits `delay_ms` on every score. Concurrent scores wait side by side.",
        "The delay shows at risk and on payments at the gateway, not at sanctions or on reads.",
    ),
    Flag(
        "6.2",
        "tail_latency",
        "sanctions",
        "Every `nth` screening call, by count and not by chance, waits `delay_ms`.",
        "The median holds while the tail moves; the slow share is 1 in `nth`.",
    ),
    Flag(
        "6.3",
        "n_plus_one",
        "ledger",
        "A history page reads each row's category with a query of its own.",
        "Calls in `pg_stat_statements` that read `categories`, per page: at most 5 when off, "
        "one to five per row when on.",
    ),
    Flag(
        "6.4",
        "missing_index",
        "ledger",
        "The history index is dropped, and rebuilt when the flag is off.",
        "`EXPLAIN` of the history query turns to a sequential scan. Ledger reads more blocks "
        "per page.",
    ),
    Flag(
        "6.5",
        "pool_starvation",
        "ledger",
        "Ledger's pool shrinks from at least 16 connections to `size`.",
        "While the suite holds locks on 12 accounts, 12 bookings wait inside Postgres when off "
        "and `size` when on. When on, a booking on a free account waits too.",
    ),
    Flag(
        "6.6",
        "lock_contention",
        "ledger",
        "Each booking takes one global Postgres lock before its account's.",
        "While one booking is held up, a booking on another account completes when off, and is "
        "blocked by the first, as `pg_blocking_pids` shows, when on.",
    ),
    Flag(
        "6.7",
        "blocking_event_loop",
        "risk",
        "Each score holds all of risk for `block_ms`: on an event loop, with a blocking sleep; "
        "in a threaded runtime, by holding a lock that every request takes and at once gives back "
        "before its handler runs. No other wait, such as that of `slow_dependency`, is made under "
        "that lock.",
        "Concurrent scores finish one after another and `/healthz` stalls. Under "
        "`slow_dependency` at the same delay they overlap.",
    ),
    Flag(
        "6.8",
        "chatty_sanctions",
        "gateway",
        "The gateway makes one screening call per watchlist.",
        "`lookup` lines per transaction: 1 when off, 8 when on.",
    ),
    Flag(
        "6.9",
        "retry_storm",
        "gateway",
        "The gateway tries a failed screening `attempts` times in all, with no pause, within "
        "the 2 s that it gives sanctions.",
        "`lookup` lines for the merchant `TEST SANCTIONS OUTAGE`: at most 2 when off, "
        "`attempts` when on.",
    ),
    Flag(
        "6.10",
        "unbounded_cache",
        "risk",
        "Risk keeps `kib_per_request` of written memory for each score, up to `ceiling_mib`. "
        "When the flag goes off, that memory goes back to the operating system or stays kept "
        "until a restart; a freed heap would be reused and hide the next growth.",
        "Resident memory grows by at least half of what is kept, beyond its growth when off. "
        "Off again, the growth stops. A few scores more or fewer at the ceiling are left open.",
    ),
    Flag(
        "6.11",
        "slow_consumer",
        "insights",
        "Insights takes `delay_ms` per event, one event after another. It reads the flag anew "
        "for each event.",
        "Its group's backlog (lag plus pending) grows while notifier's does not, then drains.",
    ),
    Flag(
        "6.12",
        "cold_cache",
        "fx",
        "Fx stops refreshing `ledgerline:fx:rates` ahead of its expiry. The next caller waits "
        "`load_ms` and loads it.",
        "The key runs out one `rate_ttl_seconds` after each load, and a foreign-currency payment "
        "then spikes. When off, the key is refreshed by half-life.",
    ),
    Flag(
        "6.13",
        "unhandled_exception",
        "ledger",
        "Ledger really throws, or panics, on a purchase with no category.",
        "A 500 in the envelope; a log line with `unhandled` and the request id, then a trace of "
        "two or more frames, each with a file and a line number, not counting the C library's. A "
        "compiled language needs its line tables for that. Nothing is booked, and other payments "
        "succeed.",
    ),
    Flag(
        "6.14",
        "healthcheck_cascade",
        "gateway",
        "The gateway's `/healthz` calls that of all six others with its request id, waits for "
        "them, and answers 200 whatever they say.",
        "`healthz` lines in each downstream service per gateway probe: 0 when off, 1 when on.",
    ),
]

FLAGS: dict[str, Flag] = {flag.name: flag for flag in _CATALOGUE}


def preset(name: Preset) -> ChaosConfig:
    """`clean` has no flag on; `nightmare` has all fourteen, at their nightmare values."""
    flags = {
        flag.name: {parameter.name: parameter.nightmare for parameter in flag.parameters}
        for flag in (_CATALOGUE if name == "nightmare" else [])
    }
    return ChaosConfig.model_validate({"flags": flags})
