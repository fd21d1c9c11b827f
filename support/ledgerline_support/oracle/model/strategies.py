"""How Hypothesis draws sequences. It shrinks towards the first choice of each kind."""

from collections.abc import Mapping
from typing import TypeVar, get_args

from hypothesis import strategies as st

from .moves import Amount, Move, Pay, Read, Repeat, Twist

T = TypeVar("T")


def _weighted(weights: Mapping[T, int]) -> st.SearchStrategy[T]:
    return st.sampled_from([choice for choice, weight in weights.items() for _ in range(weight)])


def _twists(weights: dict[Twist, int]) -> st.SearchStrategy[Twist]:
    return _weighted(dict.fromkeys(get_args(Twist), 1) | weights)


_AMOUNTS: dict[Amount, int] = {
    "some": 8,
    "all there is": 4,
    "one too many": 3,
    "a half": 4,
    "risk limit": 2,
    "over risk limit": 1,
    "largest": 1,
}
_CLASHING: list[Twist] = ["listed", "risky", "unknown account", "unknown category", "invalid"]

_accounts = _weighted({"EUR": 3, "USD": 2, "GBP": 1})
_picks = st.sampled_from(range(48))
_untwisted = st.just(("none", "none"))
_twist_pairs = {
    "none": _untwisted,
    "one": st.tuples(_twists({"no category": 3, "listed": 2, "invalid": 2}), st.just("none")),
    "clash": st.tuples(st.sampled_from(_CLASHING), st.sampled_from(_CLASHING)),
}
_pays = st.builds(
    Pay,
    account=_accounts,
    kind=_weighted({"deposit": 3, "withdrawal": 2, "purchase": 2}),
    amount=_weighted(_AMOUNTS),
    currency=_weighted({0: 2, 1: 1, 2: 1}),
    key=_weighted({None: 3, "a": 1, "A": 1, "b": 1, "c": 1}),
    twists=_weighted({"none": 5, "one": 3, "clash": 2}).flatmap(_twist_pairs.__getitem__),
    pick=_picks,
)
_repeats = st.builds(
    Repeat,
    back=_weighted({0: 3, 1: 1, 2: 1, 3: 1}),
    where=_weighted({"same key": 6, "other account": 1, "other case of key": 1}),
    twist=_twists({"none": 7, "respelt": 5, "other amount": 3}),
    pick=_picks,
)
_reads = st.builds(Read, account=_accounts, limit=_weighted({None: 2, 100: 1, 2: 1}))
_moves: st.SearchStrategy[Move | None] = _weighted(
    {st.none(): 1, _pays: 20, _repeats: 11, _reads: 4}
).flatmap(lambda strategy: strategy)


def sequences(length: int) -> st.SearchStrategy[tuple[Move, ...]]:
    # Lists of free length average five moves. These are long, and shrink by emptying their slots.
    slots = st.lists(_moves, min_size=length, max_size=length)
    return slots.map(lambda moves: tuple(move for move in moves if move))
