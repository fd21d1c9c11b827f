"""OTLP's JSON, read into the official messages.

Protobuf's own JSON parser is written in Python, and takes ids for base64 where OTLP has hex. So
pydantic reads the text, by a schema made from the messages' descriptors.
"""

import base64
from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import EncodeError
from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

_IDS = ("trace_id", "span_id", "parent_span_id")
_PLAIN: dict[int, CoreSchema] = {
    Field.TYPE_STRING: core_schema.str_schema(),
    Field.TYPE_BOOL: core_schema.bool_schema(strict=True),
    Field.TYPE_DOUBLE: core_schema.float_schema(),
    # A number, or the name of one.
    Field.TYPE_ENUM: core_schema.union_schema([core_schema.int_schema(), core_schema.str_schema()]),
}


def to_protobuf(kind: Any, text: bytes) -> bytes:
    """Raises ValueError if `text` is no message of that kind. Unknown keys are ignored."""
    try:
        payload: bytes = kind(**_validator(kind).validate_json(text)).SerializeToString()
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
        ) from None
    except (TypeError, EncodeError) as error:
        raise ValueError(str(error)) from None
    return payload


@cache
def _validator(kind: Any) -> SchemaValidator:
    messages = [kind.DESCRIPTOR]
    for message in messages:
        inner = dict.fromkeys(field.message_type for field in message.fields)
        messages += [it for it in inner if it and it not in messages]
    definitions: list[CoreSchema] = [
        core_schema.typed_dict_schema(
            {field.name: _field(field) for field in it.fields}, total=False, ref=it.full_name
        )
        for it in messages
    ]
    root = core_schema.definition_reference_schema(kind.DESCRIPTOR.full_name)
    return SchemaValidator(core_schema.definitions_schema(root, definitions))


def _field(field: Any) -> core_schema.TypedDictField:
    one = _value(field)
    schema = core_schema.nullable_schema(core_schema.list_schema(one) if field.is_repeated else one)
    return core_schema.typed_dict_field(schema, validation_alias=[[field.json_name], [field.name]])


def _value(field: Any) -> CoreSchema:
    if field.message_type:
        return core_schema.definition_reference_schema(field.message_type.full_name)
    if field.type == Field.TYPE_BYTES:
        decode = bytes.fromhex if field.name in _IDS else _from_base64
        return core_schema.no_info_after_validator_function(decode, core_schema.str_schema())
    return _PLAIN.get(field.type, core_schema.int_schema())


def _from_base64(text: str) -> bytes:
    """In either alphabet, padded or not."""
    return base64.urlsafe_b64decode(text + "==")
