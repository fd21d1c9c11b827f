"""`ledgerline export`: the contract, in forms that other tools read."""

import json

from ledgerline_contracts import SERVICES, json_schema, openapi, sql
from ledgerline_support.common.errors import unknown
from ledgerline_support.common.layout import package_folder


def print_openapi(name: str) -> None:
    service = next((service for service in SERVICES if service == name.lower()), None)
    if not service:
        raise unknown("service", name, SERVICES)
    print(json.dumps(openapi(service), indent=2))


def print_json_schema() -> None:
    print(json.dumps(json_schema(), indent=2))


def print_sql() -> None:
    print(sql.SCHEMA, end="")


def print_vectors() -> None:
    print((package_folder("ledgerline_contracts") / "vectors.json").read_text("utf-8"), end="")
