"""Puts chaos configurations, and watches what becomes of them."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from ledgerline_contracts import FLAGS, ChaosConfig, ChaosState, deadlines, operations
from ledgerline_contracts.events import CHAOS_KEY, RATES_KEY
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.cases import Cases
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.errors import require
from ledgerline_support.common.text import shorten
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.expiry import rates_life
from ledgerline_support.stack.connections import Connections


@dataclass
class Put:
    body: bytes
    before: ChaosState
    answer: Answer[ChaosState]
    after: ChaosState

    def require_right_effect(self) -> None:
        if self.answer.error:
            if self.after != self.before:
                seen = f"GET then gave {self.after.model_dump_json()}"
                raise self.answer.failure("with a refusal that changes nothing", seen)
            return
        wanted, told = ChaosConfig.model_validate_json(self.body), self.answer.data
        # The answer's own JSON is compared, since reading it into the model fills in defaults.
        raw = json.loads(self.answer.exchange.body)["data"]
        if {key: raw.get(key) for key in ChaosConfig.model_fields} != wanted.model_dump():
            raise self.answer.failure(f"with exactly {wanted.model_dump_json()}", json.dumps(raw))
        if told.version <= self.before.version:
            raise self.answer.failure(
                f"with a version above {self.before.version}", str(told.version)
            )
        _require_state("GET /api/chaos", self.after.model_dump_json(), told)


@dataclass
class Puts(Cases):
    done: list[Put] = field(default_factory=list)


def _put(chaos: ChaosControl, body: str, before: ChaosState | None = None) -> Put:
    before = before or chaos.api.get(operations.GET_CHAOS)
    answer = chaos.put(body.encode())
    return Put(body.encode(), before, answer, chaos.api.get(operations.GET_CHAOS))


def put_all(chaos: ChaosControl, rows: list[dict[str, str]]) -> Puts:
    puts = Puts()
    for row in rows:
        puts.done.append(_put(chaos, row["body"], puts.done[-1].after if puts.done else None))
        puts.rows.append((row, puts.done[-1].answer))
    return puts


def boundary_rows() -> Iterator[dict[str, str]]:
    for flag in FLAGS.values():
        for it in flag.parameters:
            refused = f"422 naming flags.{flag.name}.{it.name}"
            yield {"body": json.dumps({"flags": {flag.name: {}}}), "answer": "200"}
            for value in (it.lowest - 1, it.lowest, it.highest, it.highest + 1):
                body = json.dumps({"flags": {flag.name: {it.name: value}}})
                yield {
                    "body": body,
                    "answer": "200" if it.lowest <= value <= it.highest else refused,
                }


@dataclass
class Announcement:
    put: Put
    stored: str | None
    announced: str | None

    @classmethod
    def watch(cls, stores: Connections, chaos: ChaosControl, body: str) -> "Announcement":
        redis = stores.redis
        with redis.pubsub() as channel:
            channel.subscribe(CHAOS_KEY)
            channel.get_message(timeout=deadlines.CHAOS_IN_EFFECT)
            put = _put(chaos, body)
            put.answer.require_success()
            message = wait_until(channel.get_message, deadlines.CHAOS_IN_EFFECT)
        return cls(put, redis.get(CHAOS_KEY), message and message["data"])

    def require_everywhere(self) -> None:
        self.put.require_right_effect()
        _require_state(f"the Redis key {CHAOS_KEY}", self.stored, self.put.answer.data)
        _require_state(
            f"a message on the channel {CHAOS_KEY}", self.announced, self.put.answer.data
        )


@dataclass
class Renewal:
    ttl: int
    life: float
    since_the_change: float

    @classmethod
    def take(cls, stores: Connections, chaos: ChaosControl, config: ChaosConfig) -> "Renewal":
        # An older load must be told from a new one by more than the clock's resolution.
        time.sleep(0.05)
        started = time.monotonic()
        chaos.set(config)
        return cls(config.rate_ttl_seconds, rates_life(stores), time.monotonic() - started)

    def require_fresh(self) -> None:
        require(
            0 <= self.ttl - self.life <= self.since_the_change + 0.02,
            f"{RATES_KEY} is loaded anew, for {self.ttl} s, before fx reports a chaos version",
            f"{self.life:.2f} s of life, {self.since_the_change:.2f} s after the change",
        )


def _require_state(where: str, text: str | None, state: ChaosState) -> None:
    """Compares the JSON itself, since reading it into the model would fill in defaults."""
    wanted = state.model_dump()
    try:
        found = {key: json.loads(text or "")[key] for key in wanted}
    except (ValueError, LookupError, TypeError):
        found = None
    expected = f"{where} holds {state.model_dump_json()}"
    require(found == wanted, expected, shorten(text or "nothing", 600), "the gateway")
