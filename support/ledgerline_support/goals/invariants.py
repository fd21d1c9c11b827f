"""Rules that hold at all times, looked at between scenarios and so after every fault.

Each has a scenario of its own, which reports a stack that never keeps it. What is caught here is
a rule that held, and stopped holding: after a restart, with time, or past some number of rows.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from functools import partial
from uuid import UUID
from weakref import WeakKeyDictionary

from ledgerline_contracts import SERVICES, Booking, ChaosState, deadlines, operations
from ledgerline_contracts.events import CHAOS_KEY, RATES_KEY, STREAM
from ledgerline_support.client.api import new_key
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.rules import rule_texts
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.expiry import rates_life
from ledgerline_support.oracle.bank import HOLDER, Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_published
from ledgerline_support.stack.connections import STORE_ERRORS
from ledgerline_support.stack.stack import Stack

from .seed.seeded_rows import require_one_history_index

_BROKEN = (Failure, *STORE_ERRORS)
# These may lapse for a while, and a scenario can end just after a part came back.
_AFTER_RECOVERY = {"name.redis-client", "key.no-expiry", "fx.refresh", "sql.history-index"}
_NEW_ACCOUNTS = """
    SELECT id, balance_minor, last_seq, total, bookings, highest_seq,
           least(created_at, latest) >= %(since)s - interval '1 minute'
           AND greatest(created_at, latest) <= now() + interval '1 minute' AS timely
    FROM accounts, LATERAL (
        SELECT coalesce(sum(booked_minor), 0) AS total, count(*) AS bookings,
               coalesce(max(seq), 0) AS highest_seq, max(created_at) AS latest
        FROM transactions WHERE account_id = accounts.id
    ) AS t
    WHERE NOT seeded AND holder_name = %(holder)s AND id <> ALL(%(passed)s)
"""


class _Watch:
    """What one stack was like when it was last looked at."""

    def __init__(self, stack: Stack) -> None:
        stores = stack.stores
        self.holding: set[str] = set()
        self._instances: set[str] = set()
        self._first_entry = ""
        self._version = 0
        self._since: datetime = stores.value("SELECT now()")
        self._passed: list[UUID] = stores.column(
            "SELECT id FROM accounts WHERE NOT seeded AND holder_name = %s", [HOLDER]
        )
        self._key = new_key()
        self._payload: dict[str, object] = {}
        self._booking: Booking | None = None
        with suppress(*_BROKEN):
            books = Books(stack, Bank(stack.api()))
            books.stream.skip_to_end()
            self._payload = books.bank.deposit(books.bank.open(balance=0), 1)
            self._booking = books.bank.book(self._payload, key=self._key)
            # Or the first scenario would take its event for one of its own.
            await_published(books, [self._booking])

    def checks(self) -> dict[str, Callable[[Stack], None]]:
        return {
            "event.never-trimmed": self._stream_is_whole,
            "name.redis-client": self._clients_are_named,
            "pay.balance-sum": self._new_accounts_add_up,
            "key.no-expiry": self._first_key_is_known,
            "chaos.version": self._version_never_falls,
            "fx.refresh": _rates_are_fresh,
            "sql.history-index": lambda stack: require_one_history_index(stack.stores),
        }

    def _stream_is_whole(self, stack: Stack) -> None:
        found = next((it for it, _ in stack.stores.redis.xrange(STREAM, count=1)), "")
        self._first_entry = self._first_entry or found
        expected = f"{STREAM} still starts with the entry {self._first_entry}"
        require(found == self._first_entry, expected, found or "no entry", "who trims the stream")

    def _clients_are_named(self, stack: Stack) -> None:
        names = {client["name"] for client in stack.stores.redis.client_list()}
        if self._instances and self._instances <= names:
            return
        instances = {service: stack.health(service).instance_id for service in SERVICES}
        self._instances = set(instances.values())
        unnamed = [service for service, instance in instances.items() if instance not in names]
        expected = "each service has a connection to Redis that is named after its instance id"
        look = "whether the name is set again on each new connection"
        require(not unnamed, expected, f"none for {', '.join(unnamed)}", look)

    def _new_accounts_add_up(self, stack: Stack) -> None:
        now = stack.stores.value("SELECT now()")
        known = {"since": self._since, "holder": HOLDER, "passed": self._passed}
        rows = stack.stores.rows(_NEW_ACCOUNTS, known)
        for it in rows:
            require(
                0 <= it["balance_minor"] == it["total"]
                and it["last_seq"] == it["bookings"] == it["highest_seq"]
                and it["timely"],
                "an account's balance_minor is the sum of its bookings, last_seq is their number "
                "and their highest seq, and created_at is timely: within a minute of Postgres's",
                ", ".join(f"{name}={value}" for name, value in it.items()),
                "what ledger stores",
            )
        self._passed += [it["id"] for it in rows]
        self._since = now

    def _first_key_is_known(self, stack: Stack) -> None:
        if self._booking:
            repeat = stack.api().call(operations.LEDGER_PAY, body=self._payload, key=self._key)
            if repeat.data.id != self._booking.id:
                wanted = f"a repeat of the run's first key with the booking {self._booking.id}"
                seen = f"a second booking, {repeat.data.id}"
                failure = repeat.failure(wanted, seen, "where ledger keeps keys, and for how long")
                failure.lasting = True
                raise failure

    def _version_never_falls(self, stack: Stack) -> None:
        version = _stored_state(stack).version
        expected = f"{CHAOS_KEY} holds a version of at least {self._version}"
        require(version >= self._version, expected, version, "whether a start resets the key")
        self._version = version


def _stored_state(stack: Stack) -> ChaosState:
    stored = stack.stores.redis.get(CHAOS_KEY) or '{"flags": {}, "version": 0}'
    try:
        return ChaosState.model_validate_json(stored)
    except ValueError:
        raise Failure(f"{CHAOS_KEY} holds a ChaosState", "something else", "the gateway") from None


def _rates_are_fresh(stack: Stack) -> None:
    state, life = _stored_state(stack), rates_life(stack.stores)
    require(
        "cold_cache" in state.flags or life >= state.rate_ttl_seconds / 2 - 1,
        f"{RATES_KEY} has half of its {state.rate_ttl_seconds} s left",
        f"{life:.1f} s",
        "whether fx goes on refreshing after an error",
    )


def _look(check: Callable[[], None], patient: bool) -> None:
    try:
        check()
    except Failure as failure:
        if failure.lasting or not patient:
            raise
        eventually(check, deadlines.RECOVERY)


_watches: WeakKeyDictionary[Stack, _Watch] = WeakKeyDictionary()


def require_invariants(stack: Stack, excused: Collection[str] = ()) -> None:
    """Fails if a rule that held at the last call holds no longer, unless its id is `excused`.

    The first call on a stack only takes stock. Every part must be up, and the flags clean.
    """
    if stack not in _watches:
        _watches[stack] = _Watch(stack)
    watch, failures = _watches[stack], []
    for rule, check in watch.checks().items():
        if rule in excused:
            continue
        held = rule in watch.holding
        try:
            _look(partial(check, stack), patient=held and rule in _AFTER_RECOVERY)
            watch.holding.add(rule)
        except _BROKEN as error:
            watch.holding.discard(rule)
            if held and isinstance(error, Failure):
                error.look += f"\nRule:     {rule}: {rule_texts()[rule]}"
                failures.append(error)
    if failures:
        raise failures[0]
