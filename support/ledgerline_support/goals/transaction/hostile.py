"""Bodies that no generator of JSON values produces."""

import json
from typing import Any

from ledgerline_contracts import operations
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.cases import Cases
from ledgerline_support.oracle.bank import Bank

# What stands in place of a text field's value, or a number field's.
_TEXTS = {
    "NUL, escaped": rb'"a\u0000b"',
    "NUL, raw": b'"a\x00b"',
    "a lone high surrogate": rb'"a\ud83db"',
    "a lone low surrogate": rb'"a\ude00b"',
    "bytes outside UTF-8": b'"a\xff\xfeb"',
    "deep nesting": b"[" * 20_000 + b"]" * 20_000,
    "no JSON at all": b"<a>b</a>",
    "70 KiB": b'"' + b"x" * 70 * 1024 + b'"',
}
_NUMBERS = {
    "NaN": b"NaN",
    "Infinity": b"Infinity",
    "a number beyond float": b"1e999",
    "5,000 digits": b"9" * 5_000,
}


def send_hostile_bodies(bank: Bank, rows: list[dict[str, str]]) -> Cases:
    payment = bank.payload(bank.account)
    # Each call with a good body, one of its text fields and one of its number fields.
    targets: list[tuple[Operation[Any], dict[str, Any], str, str]] = [
        (operations.PAY, payment, "merchant_name", "amount_minor"),
        (operations.OPEN_ACCOUNT, {"currency": "EUR"}, "holder_name", "holder_name"),
    ]
    cases = Cases()
    for operation, good, text_field, number_field in targets:
        for row in rows:
            name = row["hostility"]
            field = text_field if name in _TEXTS else number_field
            body = json.dumps(good | {field: "HERE"}).encode()
            body = body.replace(b'"HERE"', (_TEXTS | _NUMBERS)[name])
            cases.add(bank.api.call(operation, body=body), row["answer"], **{f"{field} with": name})
    return cases
