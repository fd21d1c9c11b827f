"""A stack of processes on this machine, on throwaway stores."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Self

from ledgerline_contracts import SERVICES, Service, deadlines
from ledgerline_support.stack.addresses import Addresses, with_database
from ledgerline_support.stack.parts import STORES, run_to_end
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process
from ledgerline_support.targets.stores.throwaway import (
    Snapshot,
    StoreChoice,
    ThrowawayStores,
    settled,
)
from ledgerline_support.targets.target import Announce, Launch, forget_libpq_variables

from .commands import Commands
from .otlp import OtlpEndpoint


@dataclass(frozen=True)
class ProcessTarget:
    commands: Commands
    stores: StoreChoice
    seed: str
    # Stores that are seeded already.
    snapshot: Snapshot | None = None
    throwaway = True

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        target = replace(self, stores=settled(self.stores, announce))
        if target.snapshot or target.stores.kind == "docker":
            return target
        guardian = cleanup.enter_context(Guardian())
        # Its threads and connections are gone on return, so the caller may fork.
        with ExitStack() as seeding:
            stack, stores = _seeded(target, guardian, seeding, announce, Launch())
        return replace(target, snapshot=stores.snapshot(stack.parts[it] for it in STORES))

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        target = replace(self, stores=settled(self.stores, announce))
        stack, _ = _seeded(target, cleanup.enter_context(Guardian()), cleanup, announce, launch)
        with stack.hiding_passwords():
            stack.start((it for it in SERVICES if it not in launch.hold_back), launch.patience)
        return stack


def _seeded(
    target: ProcessTarget,
    guardian: Guardian,
    cleanup: ExitStack,
    announce: Announce,
    launch: Launch,
) -> tuple[Stack, ThrowawayStores]:
    """A stack whose stores run and are seeded, and whose services have yet to start."""
    forget_libpq_variables()
    commands = target.commands
    stores = ThrowawayStores(guardian, cleanup, target.snapshot)
    ports = {service: reserve_port(cleanup) for service in SERVICES}
    urls = {service: f"http://{LOOPBACK}:{port}" for service, port in ports.items()}
    addresses = Addresses(urls, stores.postgres_dsn, stores.redis_url)
    kind = "Docker" if target.stores.kind == "docker" else "native"
    stack = Stack(f"{commands.description}, on {kind} stores", addresses, cleanup)
    stack.announce = announce
    stack.reference_services = [service for service in SERVICES if service not in commands.own]

    environment = _inherited() | addresses.environment() | {"SEED": target.seed}
    if not (launch.instrumented or launch.exports):
        environment = _offer_otlp(stack, environment)

    def process(name: str, **more: str) -> Process:
        command = commands.of(name, instrumented=bool(launch.exports) and name != "seed")
        return Process(name, command, guardian, environment | more, commands.folder)

    stack.seeder = lambda database, seed: process(
        "seed", POSTGRES_DSN=with_database(addresses.postgres_dsn, database), SEED=seed
    )
    with stack.hiding_passwords():
        store_parts = stores.launch(target.stores, announce)
        stack.parts = {part.name: part for part in store_parts}
        stack.await_answers(store_parts)
        if not target.snapshot:
            run_to_end(process("seed"), deadlines.SEEDING)

    def own_variables(service: Service) -> dict[str, str]:
        exports = launch.exports(service, LOOPBACK) if launch.exports else {}
        zone = {"TZ": launch.time_zone} if launch.time_zone else {}
        return {"PORT": str(ports[service]), **zone, **exports}

    services = {service: process(service, **own_variables(service)) for service in SERVICES}
    stack.parts |= {str(service): part for service, part in services.items()}

    def override(service: Service, variables: Mapping[str, str]) -> None:
        services[service].environment = environment | own_variables(service) | dict(variables)

    stack.override = override
    return stack, stores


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
