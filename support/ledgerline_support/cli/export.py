"""`ledgerline export`."""

import json
import shutil
from pathlib import Path

from ledgerline_contracts import SERVICES, json_schema, openapi, sql
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.layout import SUITE, package_folder

_PACKAGES = [
    ("contracts", "ledgerline_contracts"),
    ("reference", "ledgerline_reference"),
    ("reference", "ledgerline_instrumented"),
]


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


def write_compose_project(folder: Path) -> None:
    """Lays the files out as in a checkout, so that one Dockerfile serves both."""
    source = SUITE / "reference"
    try:
        if folder.exists() and any(folder.iterdir()):
            raise CannotRun(f"{folder} is not empty, so nothing was written.")
        for parent, package in _PACKAGES:
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(package_folder(package), folder / parent / package, ignore=ignore)
        for name in ("Dockerfile", "requirements.txt"):
            shutil.copy(source / name, folder / "reference")
        compose = (source / "compose.yaml").read_text().replace("context: ..", "context: .")
        (folder / "compose.yaml").write_text(compose)
    except OSError as error:
        raise CannotRun(f"Cannot write to {folder}: {error.strerror}.") from None
    print(f"Wrote {folder / 'compose.yaml'}, for `ledgerline check --compose`.")
