"""Whether what concurrent callers were told fits one order per account that respects real time.

The booked rows give the order of the bookings. What is left is to find, for every answer, a
place in that order: a place is a number of bookings made so far.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product
from uuid import UUID

from ledgerline_contracts import Account, Booking
from ledgerline_support.client.answers import Answer
from ledgerline_support.common.errors import Failure, Inconclusive, require

from .claims import Claim, Rates, Sent, Terms, claim_of_payment, claim_of_read, terms_of
from .journal import Attempt

_LOCK = "whether a booking checks key and funds, and takes its seq, under the account's lock"
_MAX_GUESSES = 1_000


def require_serial_order(
    accounts: Sequence[Account],
    attempts: Sequence[Attempt],
    booked: Mapping[UUID, Sequence[Booking]],
    rates: Rates,
    reads: Sequence[Answer[Account]] = (),
) -> None:
    """Fails unless every answer about `accounts` fits one serial order for each of them.

    `attempts` holds every payment ever sent to these accounts, and `booked` their rows, in any
    order, read after the last answer came. `rates` is `fx_rates` by (base, quote). A payment
    with an unknown outcome may have been booked at any time after it was sent.
    """
    sent: defaultdict[str, list[Sent]] = defaultdict(list)
    for attempt in attempts:
        sent[str(attempt.payload.get("account_id")).lower()].append(Sent.of(attempt))
    seen: defaultdict[UUID, list[Claim]] = defaultdict(list)
    for read in reads:
        if not read.error:
            seen[read.data.id].append(claim_of_read(read))
    for account in accounts:
        rows = sorted(booked.get(account.id, ()), key=lambda row: row.seq)
        try:
            _History(account, rows, sent[str(account.id)], rates).check(seen[account.id])
        except Failure as failure:
            failure.expected = f"on account {account.id}, {failure.expected}"
            failure.look = failure.look or _LOCK
            raise


@dataclass(frozen=True)
class _Origin:
    """A payment that can account for one row, however often it was sent under its key."""

    key: str | None
    started: float


class _History:
    def __init__(self, account: Account, rows: list[Booking], sent: list[Sent], rates: Rates):
        self._account, self._rows, self._sent, self._rates = account, rows, sent, rates
        self._balances = [0, *(row.balance_minor for row in rows)]
        self._by_key: defaultdict[str | None, list[Sent]] = defaultdict(list)
        for payment in sent:
            if payment.key is not None:
                self._by_key[payment.key].append(payment)

    def check(self, reads: list[Claim]) -> None:
        self._require_running_balance()
        self._require_cause_for_key_refusals()
        answered = self._answered_origins()
        failures = []
        for guess in self._guess_origins(answered):
            try:
                return self._place(answered | guess, reads)
            except Failure as failure:
                failures.append(failure)
        raise failures[0]

    def _require_running_balance(self) -> None:
        for seq, row in enumerate(self._rows, 1):
            if row.seq != seq:
                raise Failure("seq counts 1, 2, 3 and so on", f"seq {row.seq} where {seq} is due")
            before = self._balances[seq - 1]
            if row.balance_minor != before + row.booked_minor:
                seen = f"seq {seq} adds {row.booked_minor} to {before}, leaving {row.balance_minor}"
                raise Failure("each booking starts from the balance that the last one left", seen)

    def _require_cause_for_key_refusals(self) -> None:
        for it in self._sent:
            if it.code in ("request_in_progress", "idempotency_key_reused"):
                require(
                    any(it.is_refused_because_of(other) for other in self._by_key[it.key]),
                    f"{it.code} is answered only if another request holds the key",
                    f"none held {it.key!r}" if it.key else "the request had no key",
                    "whether a key is scoped to its account, and freed by a refusal",
                )

    def _answered_origins(self) -> dict[int, _Origin]:
        """By seq, for the rows that some caller was told of."""
        origins: dict[int, _Origin] = {}
        seq_of_key: dict[str, int] = {}
        for payment in self._sent:
            if not (told := payment.booking):
                continue
            self._require_on_record(payment, told)
            key, seq = payment.key, told.seq
            if key is not None and seq_of_key.setdefault(key, seq) != seq:
                seen = f"the key {key!r} booked seq {seq_of_key[key]} and seq {seq}"
                raise Failure("a key books once", seen)
            if seq not in origins:
                tries = [payment] if key is None else self._by_key[key]
                able = (it for it in tries if it.may_be_booked and it.terms == payment.terms)
                origins[seq] = _Origin(key, min(it.started for it in able))
            elif key is None or key != origins[seq].key:
                raise Failure("each payment gets its own booking", f"two were told seq {seq}")
        return origins

    def _require_on_record(self, payment: Sent, told: Booking) -> None:
        if terms_of(vars(told)) != payment.terms:
            seen = f"seq {told.seq} holds {terms_of(vars(told))}, for {payment.terms}"
            raise Failure("a 201 holds the payment that was sent", seen)
        row = self._rows[told.seq - 1] if told.seq <= len(self._rows) else None
        if not row or _gist(row) != _gist(told):
            seen = f"a 201 said {_gist(told)}; on record is {_gist(row) if row else 'no such seq'}"
            raise Failure("every 201 is in the books as it was answered", seen)

    def _guess_origins(self, answered: dict[int, _Origin]) -> Iterator[dict[int, _Origin]]:
        """The ways to put the other rows down to payments with an unknown outcome: one at least."""
        orphans: defaultdict[Terms, list[int]] = defaultdict(list)
        for row in self._rows:
            if row.seq not in answered:
                orphans[terms_of(vars(row))].append(row.seq)
        suspects = self._suspects({origin.key for origin in answered.values()})
        ways = [self._ways(seqs, suspects[terms]) for terms, seqs in orphans.items()]
        possible = False
        for count, parts in enumerate(product(*(islice(it, _MAX_GUESSES + 1) for it in ways))):
            if count == _MAX_GUESSES:
                raise Inconclusive("Too many payments with an unknown outcome look alike.")
            guess = {seq: origin for part in parts for seq, origin in part.items()}
            keys = [origin.key for origin in guess.values() if origin.key is not None]
            if len(keys) == len(set(keys)):
                possible = True
                yield guess
        if not possible:
            short = [seqs for terms, seqs in orphans.items() if len(seqs) > len(suspects[terms])]
            raise Failure(
                "each booking comes from a payment of its own that was not refused",
                f"too few such payments for seq {(short or list(orphans.values()))[0][:10]}",
                "whether a refusal is rolled back, and whether a retry books twice",
            )

    def _suspects(self, used: set[str | None]) -> defaultdict[Terms, list[_Origin]]:
        """The payments that may have been booked unseen, earliest first."""
        suspects: defaultdict[Terms, list[_Origin]] = defaultdict(list)
        listed = set()
        for it in sorted((it for it in self._sent if it.uncertain), key=lambda it: it.started):
            if it.key is None or (it.key not in used and (it.key, it.terms) not in listed):
                listed.add((it.key, it.terms))
                suspects[it.terms].append(_Origin(it.key, it.started))
        return suspects

    def _ways(self, seqs: list[int], suspects: list[_Origin]) -> Iterator[dict[int, _Origin]]:
        """For rows that look alike, the earliest payment best explains the earliest row.

        Only a key that binds other answers, since it was also refused for want of funds or sent
        with another payload, has to be tried in each place.
        """
        bound = [it for it in suspects if self._binds_others(it.key)]
        free = [it for it in suspects if not self._binds_others(it.key)]
        for count in range(max(0, len(seqs) - len(free)), min(len(bound), len(seqs)) + 1):
            for places in combinations(seqs, count):
                rest = dict(zip((seq for seq in seqs if seq not in places), free, strict=False))
                for chosen in permutations(bound, count):
                    yield rest | dict(zip(places, chosen, strict=True))

    def _binds_others(self, key: str | None) -> bool:
        tries = self._by_key.get(key, [])
        payloads = {it.terms for it in tries if it.uncertain}
        return len(payloads) > 1 or any(it.refused_on_balance for it in tries)

    def _place(self, origins: dict[int, _Origin], reads: list[Claim]) -> None:
        seqs = {origin.key: seq for seq, origin in origins.items() if origin.key is not None}
        claims = [
            claim
            for it in self._sent
            if (claim := claim_of_payment(it, self._account.currency, self._rates, seqs))
        ]
        _sweep(self._balances, {seq: it.started for seq, it in origins.items()}, claims + reads)


def _sweep(balances: list[int], sent_at: dict[int, float], claims: list[Claim]) -> None:
    """Goes back through time, giving each claim the latest place that is still open to it.

    A later place never hinders the claims that ended earlier, so no choice has to be undone.
    """
    # At equal times an end is taken first: calls that touch count as overlapping.
    events = [(claim.finished, 2, index) for index, claim in enumerate(claims)]
    events += [(claim.started, 1, index) for index, claim in enumerate(claims)]
    events += [(started, 0, seq) for seq, started in sent_at.items()]
    latest, reason = len(balances) - 1, "the books end there"
    places: dict[int, int] = {}
    for _, event, index in sorted(events, reverse=True):
        if event == 2:
            claim = claims[index]
            open_places = range(min(latest, claim.before_seq - 1), claim.from_seq - 1, -1)
            place = next((place for place in open_places if claim.fits(balances[place])), None)
            if place is None:
                raise claim.failure(latest, balances[latest], reason)
            places[index] = place
        elif event == 1 and places[index] < latest:
            latest = places[index]
            reason = f"a call sent after that answer {claims[index].told}, which fits no later seq"
        elif event == 0 and index <= latest:
            latest = index - 1
            reason = f"the payment booked as seq {index} had not been sent yet"


def _gist(booking: Booking) -> str:
    return f"seq {booking.seq}, id {booking.id}, balance {booking.balance_minor}"
