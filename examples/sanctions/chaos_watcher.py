"""Follows the chaos configuration in Redis."""

import logging
import threading
import time

from pydantic import ValidationError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from ledgerline_contracts import ChaosState
from ledgerline_contracts.events import CHAOS_KEY

log = logging.getLogger(__name__)

CLEAN = ChaosState(flags={}, rate_ttl_seconds=60, version=0)
POLL_SECONDS = 0.1


class ChaosWatcher:
    """Polls the key, since a subscriber misses what is published while it reconnects."""

    def __init__(self, redis_url: str, instance_id: str) -> None:
        self.state = CLEAN
        self._failing = False
        self._redis = Redis.from_url(
            redis_url,
            client_name=instance_id,  # The suite finds this process by that name.
            socket_timeout=1,
            socket_connect_timeout=1,
            retry=Retry(NoBackoff(), retries=0),  # The next poll is the retry.
        )

    def start(self) -> None:
        self._refresh()  # So that the flags hold from the first request after a restart.
        threading.Thread(target=self._poll, daemon=True).start()

    def _poll(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            self._refresh()

    def _refresh(self) -> None:
        try:
            stored = self._redis.get(CHAOS_KEY)
            self.state = CLEAN if stored is None else ChaosState.model_validate_json(stored)
        except (RedisError, ValidationError) as error:
            if not self._failing:
                log.warning("keeping the last flags: %s", error)
            self._failing = True
        else:
            self._failing = False
