import json
from decimal import Decimal
from fractions import Fraction
from importlib.resources import files

import pytest
from pydantic import ValidationError

from ledgerline_contracts import TransactionRequest, convert
from ledgerline_support.oracle.model.ledger import exchanged
from ledgerline_support.oracle.model.payloads import bad_fields

VECTORS = json.loads(files("ledgerline_contracts").joinpath("vectors.json").read_bytes())


def fields_that_the_contract_refuses(text):
    try:
        TransactionRequest.model_validate_json(text)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()]
    return []


@pytest.mark.parametrize("vector", VECTORS["payloads"], ids=lambda vector: vector["name"])
def test_payload(vector):
    due = [] if vector["valid"] else [vector["field"]]
    assert vector["valid"] == (vector["field"] is None)
    assert bad_fields(json.loads(vector["json"])) == due
    assert fields_that_the_contract_refuses(vector["json"]) == due


@pytest.mark.parametrize("vector", VECTORS["conversions"], ids=lambda vector: vector["why"])
def test_conversion(vector):
    amount, rate = vector["amount_minor"], vector["rate"]
    assert exchanged(amount, Fraction(rate)) == vector["converted_minor"]
    assert convert(amount, Decimal(rate)) == vector["converted_minor"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda amount, rate: round(amount * float(rate)),
        lambda amount, rate: int(amount * Fraction(rate)),
        lambda amount, rate: int(amount * Fraction(rate) + Fraction(1, 2)),
        lambda amount, rate: -((Fraction(1, 2) - amount * Fraction(rate)) // 1),
        lambda amount, rate: round(round(amount * Fraction(rate), 1)),
    ],
    ids=["floats", "cut off", "half up", "half down", "rounded twice"],
)
def test_conversions_expose(mistake):
    assert any(
        mistake(it["amount_minor"], it["rate"]) != it["converted_minor"]
        for it in VECTORS["conversions"]
    )
