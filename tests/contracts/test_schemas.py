import json

import jsonschema_rs
import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

import ledgerline_contracts as contracts
from ledgerline_contracts.operations import operations_of

DEFINITIONS = contracts.json_schema()["$defs"]
UUID = "0a1b2c3d-0000-4000-8000-00000000000f"

# 5.0 is left open: JSON Schema calls it an integer, and the models do not.
FRACTIONS = st.floats(allow_nan=False, allow_infinity=False).filter(lambda it: not it.is_integer())
EDGES = [0, 1, 2, 8, 9, 3600, 3601, 32767, 32768, 10**12, 10**12 + 1, "5", "deposit", "EUR", "eur"]
NAMES = st.builds(str.__mul__, st.sampled_from("xé😀 "), st.sampled_from([0, 1, 200, 201]))
IDS = [UUID, UUID.upper(), UUID.replace("-", ""), f"{UUID}\n", f"{{{UUID}}}", f"urn:uuid:{UUID}"]
VALUES = st.one_of(
    st.sampled_from([*EDGES, *IDS, None, True, [], {}]),
    NAMES,
    st.text(st.characters(max_codepoint=0xA1), max_size=3),
    st.text(max_size=3),
    st.integers(),
    FRACTIONS,
)
PARAMETERS = st.sampled_from(["delay_ms", "nth", "size", "attempts", "other"])
FLAGS = st.dictionaries(
    st.sampled_from([*contracts.FLAGS, "other"]),
    st.dictionaries(PARAMETERS, VALUES, max_size=1) | VALUES,
    max_size=2,
)
GOOD = {
    "TransactionRequest": contracts.tx_payload(),
    "AccountRequest": {"holder_name": "Ada", "currency": "EUR"},
    "ScreeningRequest": {"merchant_name": "Shop", "list_id": 1},
    "ChaosConfig": {"flags": {}, "rate_ttl_seconds": 60},
}


def accepts(validate, value):
    try:
        validate(value)
    except ValidationError:
        return False
    return True


@pytest.mark.parametrize("name", GOOD)
def test_schema_and_model_accept_the_same_payloads(name):
    schema = jsonschema_rs.validator_for({"$ref": f"#/$defs/{name}", "$defs": DEFINITIONS})
    model, keys, verdicts = getattr(contracts, name), st.sampled_from([*GOOD[name], "more"]), []

    @settings(max_examples=600)
    @given(st.dictionaries(keys, VALUES | FLAGS, max_size=1), st.sets(keys, max_size=1))
    def agree(changes, dropped):
        payload = {key: it for key, it in GOOD[name].items() if key not in dropped} | changes
        verdicts.append(schema.is_valid(payload))
        assert accepts(model.model_validate, payload) == verdicts[-1]
        assert accepts(model.model_validate_json, json.dumps(payload)) == verdicts[-1]

    agree()
    assert verdicts.count(True) >= 5 and verdicts.count(False) >= 100


@pytest.mark.parametrize("service", contracts.SERVICES)
def test_each_service_has_a_valid_openapi_document_with_all_its_calls(service):
    document = contracts.openapi(service)
    schemathesis.openapi.from_dict(document).validate()
    calls = {(method, path) for path, item in document["paths"].items() for method in item}
    assert calls == {(it.method.lower(), it.path) for it in operations_of(service)}


def integers_in(schema):
    if isinstance(schema, dict) and schema.get("type") == "integer":
        yield schema
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from integers_in(part)


def test_every_integer_has_64_bits_in_generated_code():
    documents = [DEFINITIONS, *map(contracts.openapi, contracts.SERVICES)]
    assert {it.get("format") for it in integers_in(documents)} == {"int64"}


def test_answers_ignore_unknown_keys_and_need_a_time_with_an_offset():
    account = {"id": UUID, "holder_name": "A", "currency": "EUR", "balance_minor": 0, "new": 1}
    times = ["2030-01-31T09:30:00.123456789Z", "2030-01-31T09:30:00", 1896082200, "2030-01-31"]
    verdicts = [
        accepts(contracts.Account.model_validate, account | {"created_at": it}) for it in times
    ]
    assert verdicts == [True, False, False, False]


def test_the_catalogue_matches_the_configuration_model():
    assert list(contracts.FLAGS) == list(DEFINITIONS["Flags"]["properties"])
    assert [flag.number for flag in contracts.FLAGS.values()] == [f"6.{n}" for n in range(1, 15)]
    nightmare = contracts.preset("nightmare").flags
    assert list(nightmare) == list(contracts.FLAGS)
    assert nightmare["blocking_event_loop"].block_ms <= 10
    assert nightmare["slow_dependency"].delay_ms == 1000
    assert contracts.preset("clean").flags == {}


@pytest.mark.parametrize(
    "frame",
    [
        '  File "/app/ledger.py", line 12, in pay',
        "\t/app/ledger/book.go:88 +0x1d",
        "    at pay (/app/ledger.mjs:12:7)",
        "\tat bank.Ledger.pay(Ledger.java:41)",
        "   at Ledger.Pay() in /src/Ledger.cs:line 41",
        "app/ledger.rb:12:in `pay'",
        "             at ./src/main.rs:12:5",
        "#0 /app/Ledger.php(12): pay()",
    ],
)
def test_trace_frames_of_common_runtimes_are_recognised(frame):
    assert len(contracts.logs.TRACE_FRAME.findall(frame)) == 1


def test_ordinary_log_lines_are_no_trace_frames():
    line = "2030-01-31 09:30:00.123 ERROR [a1] unhandled from 127.0.0.1:8001 after 1.5s"
    assert not contracts.logs.TRACE_FRAME.search(line)
