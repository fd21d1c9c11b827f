"""Each pathology's plainest symptom, looked for while all the other flags are on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from ledgerline_contracts import FLAGS, OUTAGE_MERCHANT, ChaosConfig, deadlines
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.calls.source import CallSource
from ledgerline_support.evidence.expiry import rates_life
from ledgerline_support.evidence.memory import resident_mib
from ledgerline_support.goals.timed_calls import seconds_of, send_score, send_screening
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults

from . import contention, fan_out, lag, queries
from .arms import Reading

# Half of the delays in the feature's table, and far less than any flag's default.
_SLOW = 0.1
_MOVED_BY_NOISE = {
    *("slow_dependency", "blocking_event_loop", "tail_latency", "slow_consumer", "cold_cache"),
    *("pool_starvation", "lock_contention"),
}
# The second of each pair, however mild, would hide or imitate the first one's symptom.
_LEFT_OUT = {"retry_storm": "chatty_sanctions", "lock_contention": "pool_starvation"}


@dataclass
class Symptoms:
    books: Books
    faults: Faults
    calls: CallSource

    def __post_init__(self) -> None:
        api = self.books.api
        self._usual_score = min(seconds_of(send_score(api) for _ in range(5)))

    def shows(self, flag: str) -> bool:
        symptoms: dict[str, Callable[[], object]] = {
            "slow_dependency": self._scores_are_slow,
            "blocking_event_loop": self._scores_are_slow,
            "tail_latency": self._screenings_have_a_tail,
            "n_plus_one": lambda: _first(queries.category_queries(self.books, 10)) >= 10,
            "missing_index": partial(queries.sequential_scans, self.books),
            "pool_starvation": lambda: self._contend(9)[0].value < 9,
            "lock_contention": lambda: self._contend(1)[1].value,
            "chatty_sanctions": lambda: self._screenings("Corner Bakery") > 1,
            "retry_storm": lambda: self._screenings(OUTAGE_MERCHANT) > 2,
            "unbounded_cache": lambda: self._memory_grows() and self._memory_grows(),
            "slow_consumer": lambda: _first(lag.backlogs_after_a_burst(self.books, 6)) > 2,
            "cold_cache": self._rates_run_out,
            "unhandled_exception": self._purchase_crashes,
            "healthcheck_cascade": lambda: _first(
                fan_out.health_checks_per_probe(self.books.api, self.faults, self.calls)
            ),
        }
        return bool(symptoms[flag]())

    def _scores_are_slow(self) -> bool:
        latencies = (seconds_of([send_score(self.books.api)])[0] for _ in range(3))
        return all(it > self._usual_score + _SLOW for it in latencies)

    def _screenings_have_a_tail(self) -> bool:
        latencies = seconds_of(send_screening(self.books.api) for _ in range(20))
        slow = [it > min(latencies) + _SLOW for it in latencies]
        # Noise makes single calls slow, but hardly two that lie ten apart.
        return any(one and other for one, other in zip(slow, slow[10:], strict=False))

    def _contend(self, count: int) -> list[Reading]:
        return list(contention.bookings_on_locked_accounts(self.books, count))

    def _screenings(self, merchant: str) -> float:
        return _first(fan_out.screenings_per_payment(self.books.bank, self.calls, merchant))

    def _memory_grows(self) -> bool:
        """By 32 MiB within 160 scores, which keep 40 MiB at the flag's default."""
        before = resident_mib(self.books.stack, "risk")
        for _ in range(16):
            seconds_of([send_score(self.books.api) for _ in range(10)])
            if resident_mib(self.books.stack, "risk") - before > 32:
                return True
        return False

    def _rates_run_out(self) -> bool:
        lives = [rates_life(self.books.stores)]

        def gone_or_renewed() -> bool:
            lives.append(rates_life(self.books.stores))
            return not lives[-1] or lives[-1] > lives[-2]

        wait_until(gone_or_renewed, deadlines.CHAOS_IN_EFFECT)
        return not lives[-1]

    def _purchase_crashes(self) -> bool:
        bank = self.books.bank
        payment = bank.send(bank.payload(bank.account, category_id=None))
        payment.attempt.known_unbooked = payment.answer().code == "internal_error"
        return payment.attempt.known_unbooked


def _first(readings: Iterable[Reading]) -> float:
    return next(iter(readings)).value


def first_astray(symptoms: Symptoms, chaos: ChaosControl, strong: list[str]) -> Figure:
    """`strong` has each flag in words. Meanwhile the other flags are on, but too mild to notice."""
    for words in strong:
        own = parse_config(words.split())
        [flag] = own.flags
        others = {it: _mildest(it) for it in FLAGS if it not in (flag, _LEFT_OUT.get(flag))}
        for on in (False, True):
            body = own.model_dump()
            body["flags"] = others | (body["flags"] if on else {})
            chaos.set(ChaosConfig.model_validate(body))
            if symptoms.shows(flag) != on:
                return Figure(
                    1,
                    f"or more: beside the other flags, the pathology of {flag} is "
                    + ("missing though that flag is on" if on else "there though that flag is off"),
                    f"how {FLAGS[flag].service} reads its flags. {FLAGS[flag].signal}",
                    # Noise readily adds a delay, and takes far more to hide one.
                    margin=(0.5 if on else _SLOW) if flag in _MOVED_BY_NOISE else None,
                )
    return Figure(0)


def _mildest(flag: str) -> dict[str, int]:
    return {
        it.name: it.highest if it.name in ("nth", "size") else it.lowest
        for it in FLAGS[flag].parameters
    }
