"""OTLP's JSON gives the message that protobuf's own library wrote it from."""

import base64
import json
import random
import re

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field

from ledgerline_support.evidence.telemetry.otlp import _REQUESTS, Malformed, from_otlp_json
from ledgerline_support.evidence.telemetry.otlp_json import to_protobuf

VALUES = {
    Field.CPPTYPE_BOOL: [True, False],
    Field.CPPTYPE_DOUBLE: [0.0, -1.5, 1e300, float("inf"), float("-inf"), float("nan")],
    Field.CPPTYPE_ENUM: [0, 1, 2],
    Field.CPPTYPE_INT32: [-(2**31), 7],
    Field.CPPTYPE_INT64: [-(2**63), 0, 2**63 - 1],
    Field.CPPTYPE_UINT32: [2**32 - 1, 7],
    Field.CPPTYPE_UINT64: [2**64 - 1, 7],
    Field.CPPTYPE_STRING: ["", "12", 'Zoë "\N{BANK}"\n'],
}


def any_fields(descriptor, dice, depth=0):
    def value(field):
        if field.message_type:
            return any_fields(field.message_type, dice, depth + 1)
        is_bytes = field.type == Field.TYPE_BYTES
        return (
            dice.randbytes(dice.randrange(17)) if is_bytes else dice.choice(VALUES[field.cpp_type])
        )

    chosen = [it for it in descriptor.fields if dice.random() < 0.9 - depth / 12]
    return {it.name: [value(it), value(it)] if it.is_repeated else value(it) for it in chosen}


def with_ids_in_hex(text):
    def in_hex(found):
        return f'{found[1]}"{base64.b64decode(found[2]).hex()}"'

    return re.sub(r'((?:trace|span)_?id": )"([^"]*)"', in_hex, text, flags=re.IGNORECASE)


@pytest.mark.parametrize("signal", _REQUESTS)
@pytest.mark.parametrize("seed", range(8))
def test_any_message_comes_back_in_each_spelling(signal, seed):
    kind = _REQUESTS[signal]
    message = kind(**any_fields(kind.DESCRIPTOR, random.Random(seed)))
    text = json_format.MessageToJson(
        message, preserving_proto_field_name=seed & 1, use_integers_for_enums=seed & 2
    )
    assert to_protobuf(kind, with_ids_in_hex(text).encode()) == message.SerializeToString()


def export(**fields):
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, **fields}
    text = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    return from_otlp_json("fx", "traces", text.encode())


def test_null_is_absent_and_a_large_integer_may_be_a_number():
    [span] = export(status=None, links=None, startTimeUnixNano=2**63 + 1).batch().spans
    assert (span.start, span.links) == (2**63 + 1, [])


def nested(depth):
    return {"arrayValue": {"values": [nested(depth - 1)]}} if depth else {}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"name": 5}, "spans.0.name"),
        ({"links": [None]}, "links.0"),
        ({"parentSpanId": "xyz"}, "parentSpanId"),
        ({"startTimeUnixNano": "-1"}, "out of range"),
        ({"kind": 2**40}, "out of range"),
        ({"attributes": [{"key": "deep", "value": nested(60)}]}, "."),
    ],
)
def test_a_bad_value_is_malformed(fields, said):
    with pytest.raises(Malformed, match=said):
        export(**fields)
