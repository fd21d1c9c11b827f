"""Puts chaos configurations, and watches what becomes of them."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from ledgerline_contracts import ChaosConfig, ChaosState, deadlines, operations, preset
from ledgerline_contracts.events import CHAOS_KEY
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.errors import require
from ledgerline_support.common.text import shorten
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Faults

# The most PUTs that are spent on making the version a digit longer.
_MOST_PUTS = 100


@dataclass
class Put:
    before: ChaosState
    # The highest version so far, even if the gateway has forgotten it.
    highest: int
    answer: Answer[ChaosState]
    # What GET and the Redis key gave afterwards.
    read: Answer[ChaosState]
    stored: str | None

    def require_right_effect(self) -> None:
        if self.answer.error:
            if self.read.data != self.before:
                seen = f"GET then gave {self.read.data.model_dump_json()}"
                raise self.answer.failure("with a refusal that changes nothing", seen)
            return
        wanted = ChaosConfig.model_validate_json(self.answer.exchange.request_body or "")
        raw = _raw(self.answer)
        if {key: raw.get(key) for key in ChaosConfig.model_fields} != wanted.model_dump():
            raise self.answer.failure(f"with exactly {wanted.model_dump_json()}", json.dumps(raw))
        if (version := self.answer.data.version) <= self.highest:
            raise self.answer.failure(f"with a version above {self.highest}", str(version))
        _require_state("GET /api/chaos", json.dumps(_raw(self.read)), self.answer.data)


@dataclass
class Puts:
    """Configurations that were put one after another, with the channel watched."""

    channel: Any
    done: list[Put] = field(default_factory=list)

    @classmethod
    def take(
        cls, stores: Connections, chaos: ChaosControl, cleanup: ExitStack, bodies: Iterable[object]
    ) -> "Puts":
        puts = cls(cleanup.enter_context(stores.redis.pubsub()))
        puts.channel.subscribe(CHAOS_KEY)
        puts.channel.get_message(timeout=deadlines.CHAOS_IN_EFFECT)
        before = chaos.api.get(operations.GET_CHAOS)
        for body in bodies:
            answer, read = chaos.put(body), chaos.api.call(operations.GET_CHAOS)
            highest = max(it.version for it in (before, chaos.last_set) if it)
            puts.done.append(Put(before, highest, answer, read, stores.redis.get(CHAOS_KEY)))
            before = read.data
        return puts

    def require_stored_and_announced(self) -> None:
        for put in self.done:
            if not put.answer.error:
                _require_state(f"the Redis key {CHAOS_KEY}", put.stored, put.answer.data)
                heard = self._announcement_after(put.before.version)
                _require_state(f"a message on the channel {CHAOS_KEY}", heard, put.answer.data)

    def _announcement_after(self, version: int) -> str | None:
        """A gateway may announce an earlier state again."""
        for _ in range(100):
            message = wait_until(self.channel.get_message, deadlines.CHAOS_IN_EFFECT)
            text: str | None = message and message["data"]
            if not isinstance(heard := _parsed(text).get("version"), int) or heard > version:
                break
        return text


def put_until_a_digit_longer(chaos: ChaosControl) -> list[Answer[ChaosState]]:
    """Every service is brought to the last of the shorter versions first."""
    clean = preset("clean").model_dump()
    answers = [chaos.put(clean)]
    longer = 10 ** len(str(answers[0].data.version))
    while 0 < longer - (version := answers[-1].data.version) <= _MOST_PUTS >= len(answers):
        if version == longer - 1:
            chaos.await_version(version, deadlines.CHAOS_IN_EFFECT)
        answers.append(chaos.put(clean))
    return answers


def delete_key(stores: Connections, faults: Faults, cleanup: ExitStack) -> None:
    def put_back(stored: str) -> None:
        # The gateway may count versions in its memory, from the one that it finds at its start.
        faults.inflict("gateway", "killed")
        stores.redis.set(CHAOS_KEY, stored)
        stores.redis.publish(CHAOS_KEY, stored)
        faults.restore()

    if stored := stores.redis.getdel(CHAOS_KEY):
        cleanup.callback(put_back, stored)


def _raw(answer: Answer[ChaosState]) -> dict[str, Any]:
    """Reading the answer into the model would fill in defaults."""
    answer.require_success()
    return dict(json.loads(answer.exchange.body)["data"])


def _parsed(text: str | None) -> dict[str, Any]:
    try:
        return dict(json.loads(text or ""))
    except (ValueError, TypeError):
        return {}


def _require_state(where: str, text: str | None, state: ChaosState) -> None:
    wanted, found = state.model_dump(), _parsed(text)
    holds = {key: found.get(key) for key in wanted} == wanted
    expected = f"{where} holds {state.model_dump_json()}"
    require(holds, expected, shorten(text or "nothing", 600), "the gateway")
