"""Bounds mean what they say, and the amounts for conversions are what their table calls them."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.common.figures import Bounds, Figure, Figures
from ledgerline_support.goals.transaction.conversion import amounts


@pytest.mark.parametrize(
    ("words", "inside", "outside"),
    [
        ("0", [0], [1, -1]),
        ("3006442450939", [3006442450939], [3006442450938]),
        ("at least 25 %", [25, 26], [24.9]),
        ("at most 5", [5, 0], [5.1]),
        ("under 400 ms", [399.9], [400]),
        ("above 0", [0.1], [0]),
        ("from 0.5 to 2 s", [0.5, 2], [0.4, 2.1]),
    ],
)
def test_bounds(words, inside, outside):
    assert [it for it in inside + outside if Bounds(words).hold(it)] == inside


def test_a_figure_out_of_bounds_fails_and_an_unknown_one_lists_the_known():
    figures = Figures({"number of strays": lambda: Figure.counting(["a", "b"])})
    with pytest.raises(Failure, match="2 such as a"):
        figures.require("number of strays", Bounds("0"))
    with pytest.raises(CannotRun, match="number of strays"):
        figures.require("number of stays", Bounds("0"))


@given(
    places=st.integers(2, 6),
    share=st.fractions(Fraction(51, 100), Fraction(199, 100)),
    size=st.sampled_from(["smallest", "largest"]),
    cent=st.sampled_from(["even", "odd"]),
    beside=st.sampled_from([("just under a half", -1), ("a half", 0), ("just over a half", 1)]),
)
def test_an_amount_converts_as_its_row_says(places, share, size, cent, beside):
    rate = Fraction(int(share * 10**places) | 1, 10**places)
    [amount] = amounts(rate, size, f"an {cent} cent and {beside[0]}")
    whole, rest = divmod(amount * rate, 1)
    assert 1 <= amount <= MAX_AMOUNT_MINOR
    assert (amount <= 2_000_000) == (size == "smallest")
    assert whole % 2 == (cent == "odd")
    assert rest == Fraction(1, 2) + Fraction(beside[1], rate.denominator)
