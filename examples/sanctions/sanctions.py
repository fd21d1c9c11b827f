"""The sanctions service: screens a merchant against the watchlists."""

import itertools
import logging
import os
import threading
import time
from uuid import uuid4

import psycopg
from chaos_watcher import ChaosWatcher
from json_http import ApiError, Request, Routes, Server

from ledgerline_contracts import (
    CONTRACT_VERSION,
    OUTAGE_MERCHANT,
    WATCHLISTS,
    Health,
    Screening,
    ScreeningRequest,
    screening_form,
)
from ledgerline_contracts.services import DEFAULT_PORTS, DEFAULT_POSTGRES_DSN, DEFAULT_REDIS_URL

log = logging.getLogger("sanctions")

Listings = set[tuple[int, str]]  # A watchlist's id, and a name on it in its screening form.


def load_listings(postgres_dsn: str) -> Listings:
    """Only the seed writes the watchlists, so one read at the start is enough."""
    with psycopg.connect(postgres_dsn) as connection:
        rows = connection.execute("SELECT list_id, name FROM watchlist")
        return {(list_id, screening_form(name)) for list_id, name in rows}


class Sanctions:
    def __init__(self, instance_id: str, listings: Listings, chaos: ChaosWatcher) -> None:
        self._instance_id = instance_id
        self._listings = listings
        self._chaos = chaos
        self._call_numbers = itertools.count(1)
        self._call_numbers_lock = threading.Lock()

    def health(self, request: Request) -> Health:
        log.info("healthz request_id=%s", request.id)
        return Health(
            service="sanctions",
            instance_id=self._instance_id,
            chaos_version=self._chaos.state.version,
            contract_version=CONTRACT_VERSION,
        )

    def screen(self, request: Request) -> Screening:
        query = request.parse(ScreeningRequest)
        log.info("lookup request_id=%s", request.id)  # Users' text must stay out of this line.
        self._apply_tail_latency()
        if query.merchant_name == OUTAGE_MERCHANT:
            raise ApiError("dependency_unavailable", "The watchlists are unavailable.")
        name = screening_form(query.merchant_name)
        list_ids = WATCHLISTS if query.list_id is None else [query.list_id]
        return Screening(matched=any((list_id, name) in self._listings for list_id in list_ids))

    def _apply_tail_latency(self) -> None:
        flag = self._chaos.state.flags.get("tail_latency")
        if flag is None:
            return
        with self._call_numbers_lock:
            call_number = next(self._call_numbers)
        if call_number % flag.nth == 0:
            time.sleep(flag.delay_ms / 1000)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    instance_id = uuid4().hex
    listings = load_listings(os.getenv("POSTGRES_DSN", DEFAULT_POSTGRES_DSN))
    chaos = ChaosWatcher(os.getenv("REDIS_URL", DEFAULT_REDIS_URL), instance_id)
    chaos.start()
    sanctions = Sanctions(instance_id, listings, chaos)
    routes: Routes = {"/healthz": {"GET": sanctions.health}, "/screen": {"POST": sanctions.screen}}
    address = os.getenv("HOST", "127.0.0.1"), int(os.getenv("PORT", DEFAULT_PORTS["sanctions"]))
    with Server(address, routes) as server:
        server.serve_forever()


if __name__ == "__main__":
    main()
