"""`ledgerline export k6`: the script beside this file, with the contract's facts filled in."""

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

from ledgerline_contracts import deadlines, operations, traffic, tx_payload
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_contracts.services import default_url

_ACCOUNTS = 8


def print_k6_script() -> None:
    template = Path(__file__).with_suffix(".js").read_text("utf-8")
    print(template.replace("CONTRACT", json.dumps(_facts(), indent=2)), end="")


def _facts() -> dict[str, object]:
    calls: dict[traffic.Activity, object] = {
        "purchase": _call(operations.PAY, tx_payload()),
        "foreign purchase": _call(operations.PAY, tx_payload(currency="USD")),
        "deposit": _call(operations.PAY, tx_payload(kind="deposit", category_id=None)),
        "history": _call(operations.HISTORY),
        "account": _call(operations.GET_ACCOUNT),
        "insights": _call(operations.INSIGHTS),
    }
    deck = list(Counter(traffic.TRAFFIC_MIX).elements())
    random.Random(0).shuffle(deck)
    return {
        "gateway": default_url("gateway"),
        "rate": traffic.BASELINE_RATE,
        "p95Ms": traffic.BASELINE_P95_MS,
        "answerSeconds": deadlines.ANSWER,
        "keyHeader": IDEMPOTENCY_HEADER,
        "categories": CATEGORY_COUNT,
        "accounts": _ACCOUNTS,
        "funds": MAX_AMOUNT_MINOR,
        "openAccount": _call(operations.OPEN_ACCOUNT, {"holder_name": "k6", "currency": "EUR"}),
        "calls": calls,
        "deck": deck,
    }


def _call(operation: Operation[Any], body: object = None) -> dict[str, object]:
    return {
        "method": operation.method,
        "path": operation.path,
        "status": operation.status,
        "body": body,
    }
