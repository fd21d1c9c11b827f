"""A stack of processes on this machine, on throwaway stores."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from ledgerline_contracts import SERVICES, deadlines

from ..settings import Settings
from .addresses import Addresses, with_database
from .commands import Commands
from .guardian import Guardian
from .otlp import OtlpEndpoint
from .ports import LOOPBACK, reserve_port
from .processes import Process, run_to_end
from .stack import Stack
from .stores import ThrowawayStores


def start_local(
    commands: Commands, settings: Settings, cleanup: ExitStack, announce: Callable[[str], None]
) -> Stack:
    guardian = cleanup.enter_context(Guardian())
    stores = ThrowawayStores(guardian, cleanup)
    ports = {service: reserve_port(cleanup) for service in SERVICES}
    urls = {service: f"http://{LOOPBACK}:{port}" for service, port in ports.items()}
    addresses = Addresses(urls, stores.postgres_dsn, stores.redis_url)
    stack = Stack(commands.description, addresses, cleanup)
    stack.reference_services = [service for service in SERVICES if service not in commands.own]

    environment = _inherited() | addresses.environment() | {"SEED": settings.seed}
    if not settings.instrumented:
        environment = _offer_otlp(stack, environment)

    def process(name: str, **more: str) -> Process:
        return Process(name, commands.of(name), guardian, environment | more, commands.folder)

    stack.seeder = lambda database, seed: process(
        "seed", POSTGRES_DSN=with_database(addresses.postgres_dsn, database), SEED=seed
    )
    with stack.hiding_passwords():
        kind, store_parts = stores.launch(settings, announce)
        stack.description += f", on {kind} stores"
        stack.parts = {part.name: part for part in store_parts}
        stack.await_answers(store_parts)
        run_to_end(process("seed"), deadlines.SEEDING)
        stack.parts |= {name: process(name, PORT=str(port)) for name, port in ports.items()}
    return stack


def _inherited() -> dict[str, str]:
    no_proxy = ",".join(filter(None, [os.environ.get("NO_PROXY"), LOOPBACK, "localhost"]))
    return {
        **os.environ,
        "HOST": LOOPBACK,
        "PYTHONUNBUFFERED": "1",
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
    }


def _offer_otlp(stack: Stack, environment: dict[str, str]) -> dict[str, str]:
    endpoint = OtlpEndpoint(stack.cleanup)
    sign = "a connection to OTEL_EXPORTER_OTLP_ENDPOINT"
    stack.exporters = lambda: [sign] if endpoint.reached_within_an_export() else []
    kept = {name: value for name, value in environment.items() if not name.startswith("OTEL_")}
    return kept | endpoint.environment()
