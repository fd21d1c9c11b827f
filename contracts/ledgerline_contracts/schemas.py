"""OpenAPI 3.1 and JSON Schema, generated from the models."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from .envelope import ERROR_STATUS, IDEMPOTENCY_HEADER, REQUEST_ID_HEADER, ErrorEnvelope
from .events import BookingEvent
from .fields import Id, IdempotencyKey
from .operations import OPERATIONS, Operation, operations_of
from .public import DEFAULT_PAGE_SIZE, Cursor, Limit
from .seed import SeedManifest
from .services import CONTRACT_VERSION, Service, default_url

Json = dict[str, Any]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def int_schema(self, schema: Any) -> Json:
        """Without the format, generated Go, Java and Rust would hold money in 32 bits."""
        return super().int_schema(schema) | {"format": "int64"}

    def normalize_name(self, name: str) -> str:
        """`Envelope[Page[Account]]` becomes `AccountPageEnvelope`, for code generators."""
        if "." in name:
            return super().normalize_name(name)
        return "".join(reversed(name.replace("]", "").split("[")))


def _definitions(
    operations: Iterable[Operation[Any]], ref_template: str, *more: type[BaseModel]
) -> tuple[dict[type[BaseModel], Json], Json]:
    """A reference to each model that the operations use, and the schemas referred to."""
    used: list[type[BaseModel]] = [ErrorEnvelope, *more]
    for operation in operations:
        used += [operation.envelope, operation.body] if operation.body else [operation.envelope]
    links, schema = models_json_schema(
        [(model, "validation") for model in used],
        ref_template=ref_template,
        schema_generator=_Generator,
    )
    return {model: links[model, "validation"] for model in used}, schema["$defs"]


def json_schema() -> Json:
    """One JSON Schema document with every model of the contract under `$defs`."""
    _, definitions = _definitions(OPERATIONS, "#/$defs/{model}", BookingEvent, SeedManifest)
    return {"$schema": _Generator.schema_dialect, "title": "Ledgerline", "$defs": definitions}


def openapi(service: Service = "gateway") -> Json:
    """The OpenAPI 3.1 document of one service."""
    operations = operations_of(service)
    links, definitions = _definitions(operations, "#/components/schemas/{model}")
    paths: Json = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(operation, links)
    return {
        "openapi": "3.1.0",
        "info": {"title": f"Ledgerline {service}", "version": str(CONTRACT_VERSION)},
        "servers": [{"url": default_url(service)}],
        "paths": paths,
        "components": {"schemas": definitions},
    }


def _describe(operation: Operation[Any], links: dict[type[BaseModel], Json]) -> Json:
    def content(model: type[BaseModel]) -> Json:
        return {"content": {"application/json": {"schema": links[model]}}}

    responses = {str(operation.status): {"description": "Done.", **content(operation.envelope)}}
    for status in sorted({ERROR_STATUS[code] for code in operation.errors}):
        codes = [code for code in operation.errors if ERROR_STATUS[code] == status]
        responses[str(status)] = {"description": ", ".join(codes), **content(ErrorEnvelope)}
    described: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "parameters": _parameters(operation),
        "responses": responses,
    }
    if operation.body:
        described["requestBody"] = {"required": True, **content(operation.body)}
    return described


def _parameters(operation: Operation[Any]) -> list[Json]:
    def parameter(name: str, place: str, kind: Any, **more: object) -> Json:
        schema = TypeAdapter(kind).json_schema(schema_generator=_Generator) | more
        return {"name": name, "in": place, "required": place == "path", "schema": schema}

    kept = "Kept if it matches [A-Za-z0-9_-]{1,64}; otherwise the service makes one."
    parameters = [parameter(REQUEST_ID_HEADER, "header", str, description=kept)]
    if "{id}" in operation.path:
        parameters.append(parameter("id", "path", Id))
    if operation.paged:
        parameters.append(parameter("limit", "query", Limit, default=DEFAULT_PAGE_SIZE))
        parameters.append(parameter("cursor", "query", Cursor))
    if operation.idempotent:
        parameters.append(parameter(IDEMPOTENCY_HEADER, "header", IdempotencyKey))
    return parameters
