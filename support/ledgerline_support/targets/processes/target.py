"""A stack of processes on this machine, on throwaway stores."""

import math
import os
import re
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Self
from urllib.parse import urlsplit

from ledgerline_contracts import SERVICES, Service, deadlines
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import Addresses, with_database
from ledgerline_support.stack.own_stores import ADVICE, require_own_addresses, require_seeded_here
from ledgerline_support.stack.parts import STORES, run_to_end
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.forked import ForkedProcess, ForkServer
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.process_insides import ProcessInsides
from ledgerline_support.targets.control.processes import Process
from ledgerline_support.targets.stores.choice import StoreChoice, settled
from ledgerline_support.targets.stores.throwaway import Snapshot, ThrowawayStores
from ledgerline_support.targets.target import (
    OTHER_DESTINATIONS,
    Announce,
    Launch,
    forget_libpq_variables,
)

from .commands import Commands, reference_variables
from .fence import Fence, FencedProcess
from .in_container import require_no_container
from .other_stores import OtherStores
from .otlp import OtlpEndpoint
from .redirection import require_given_addresses

# Variables of the user's shell that would mislabel the reference's telemetry.
_OTHER_IDENTITY = re.compile("OTEL_SERVICE_NAME|OTEL_RESOURCE_ATTRIBUTES")


@dataclass(frozen=True)
class ProcessTarget:
    commands: Commands
    stores: StoreChoice
    seed: str
    # Stores that are seeded already.
    snapshot: Snapshot | None = None
    throwaway = True

    @property
    def copy_gib(self) -> float:
        return math.inf if self.commands.own.keys() & {*SERVICES} else 1

    def warm_up(self) -> None:
        """Has the reference's libraries imported while the stores start."""
        if {*SERVICES} - self.commands.own.keys():
            fork_server()

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        target = self._settled(announce)
        if target.snapshot:
            return target
        guardian = cleanup.enter_context(Guardian())
        # Its connections are gone on return, so the caller may fork.
        with ExitStack() as seeding:
            copy = _Copy(target, guardian, seeding, announce, Launch())
            copy.start_stores()
            copy.stack.stores.drop()
            snapshot = copy.stores.snapshot(copy.stack.parts[it] for it in STORES)
        return replace(target, snapshot=snapshot)

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        guardian = cleanup.enter_context(Guardian())
        copy = _Copy(self._settled(announce), guardian, cleanup, announce, launch)
        copy.start_stores()
        copy.start_services()
        return copy.stack

    def _settled(self, announce: Announce) -> Self:
        """The same target, with nothing left to decide or to say."""
        if names := ", ".join(self.commands.left_out):
            announce(
                f"Leaving out {names} of the Procfile: only the services and the seed are run."
            )
        commands = replace(self.commands, left_out=())
        return replace(self, commands=commands, stores=settled(self.stores, announce))


class _Copy:
    """One copy of the target's stack, as it is started."""

    def __init__(
        self,
        target: ProcessTarget,
        guardian: Guardian,
        cleanup: ExitStack,
        announce: Announce,
        launch: Launch,
    ) -> None:
        forget_libpq_variables()
        self._target, self._guardian, self._launch = target, guardian, launch
        self._fence = Fence(announce)
        self.stores = ThrowawayStores(guardian, cleanup, target.snapshot, launch.lasting)
        self._ports = {service: reserve_port(cleanup) for service in SERVICES}
        urls = {service: f"http://{LOOPBACK}:{port}" for service, port in self._ports.items()}
        addresses = Addresses(urls, self.stores.postgres_dsn, self.stores.redis_url)
        stores = {"postgres": addresses.postgres_dsn, "redis": addresses.redis_url}
        self._names = {urlsplit(url).port or 0: name for name, url in (stores | urls).items()}
        kind = "Docker" if target.stores.kind == "docker" else "native"
        stack = self.stack = Stack(
            f"{target.commands.description}, on {kind} stores", addresses, cleanup
        )
        stack.announce = announce
        stack.reference_services = [it for it in SERVICES if target.commands.is_reference(it)]
        stack.seeder = lambda database, seed: self._process(
            "seed", POSTGRES_DSN=with_database(addresses.postgres_dsn, database), SEED=seed
        )
        self._environment = _inherited() | addresses.environment() | {"SEED": target.seed}
        if not (launch.instrumented or launch.exports):
            self._environment = _offer_otlp(stack, self._environment)

    def start_stores(self) -> None:
        """Returns when they answer and are seeded."""
        stack = self.stack
        with stack.hiding_passwords():
            parts = self.stores.launch(self._target.stores, stack.announce)
            stack.parts = {part.name: part for part in parts}
            stack.await_answers(parts)
            if not self._target.snapshot:
                self._seed()

    def _seed(self) -> None:
        # Asking for its own role changes nothing here, and makes any other Postgres refuse it.
        # A service is not made to ask, since a pooler of its own would refuse the option too.
        seed = self._process("seed", PGOPTIONS=f"-c role={self.stores.role}")
        try:
            with self._fenced([seed]):
                run_to_end(seed, deadlines.SEEDING, self._watch([seed]))
        except CannotRun:
            if f'role "{self.stores.role}" does not exist' in seed.log.text():
                raise CannotRun(
                    "The seed does not use the POSTGRES_DSN that this run gave it. "
                    f"The Postgres that it tried has refused it. {ADVICE}"
                ) from None
            raise
        require_seeded_here(self.stack)

    def start_services(self) -> None:
        stack = self.stack
        services = {it: self._process(it, **self._variables(it)) for it in SERVICES}
        stack.parts |= {str(service): part for service, part in services.items()}
        insides = {
            it: ProcessInsides(services[it], self._ports[it], self._names) for it in SERVICES
        }
        stack.insides = insides

        def override(service: Service, variables: Mapping[str, str]) -> None:
            usual = self._usual(service) | self._variables(service)
            services[service].environment = usual | dict(variables)

        stack.override = override
        started = [it for it in SERVICES if it not in self._launch.hold_back]
        theirs = [it for it in started if it in self._target.commands.own]
        with stack.hiding_passwords(), self._fenced([services[it] for it in started]):
            stack.start(started, self._launch.patience, self._watch(list(services.values())))
            for service in theirs:
                require_no_container(insides[service], stack.addresses.passwords())
            if theirs:
                require_given_addresses(services[it] for it in theirs)
                require_own_addresses(stack, started)

    def _watch(self, processes: list[Process]) -> Callable[[], None]:
        theirs = [it for it in processes if it.name in self._target.commands.own]

        def watch() -> None:
            self._fence.require_unbroken()
            require_given_addresses(theirs, starting=True)

        return watch

    def _fenced(self, processes: list[Process]) -> AbstractContextManager[None]:
        theirs = [it for it in processes if it.name in self._target.commands.own]
        if not theirs:
            return nullcontext()
        return self._fence.up(OtherStores(self._names, [it.environment or {} for it in theirs]))

    def _variables(self, service: Service) -> dict[str, str]:
        launch = self._launch
        exports = launch.exports(service, LOOPBACK) if launch.exports else {}
        zone = {"TZ": launch.time_zone} if launch.time_zone else {}
        return {"PORT": str(self._ports[service]), **zone, **exports}

    def _process(self, name: str, **more: str) -> Process:
        commands = self._target.commands
        command = commands.of(name, instrumented=bool(self._launch.exports) and name != "seed")
        environment = self._usual(name) | more
        if name in commands.own:
            return FencedProcess(
                name, command, self._guardian, environment, commands.folder, fence=self._fence
            )
        return ForkedProcess(name, command, self._guardian, environment, server=fork_server())

    def _usual(self, name: str) -> dict[str, str]:
        unwanted = []
        if self._launch.exports:
            unwanted.append(OTHER_DESTINATIONS)
        if self._target.commands.is_reference(name):
            unwanted.append(_OTHER_IDENTITY)
        ours = {} if name in self._target.commands.own else reference_variables()
        return {
            variable: value
            for variable, value in (self._environment | ours).items()
            if not any(pattern.fullmatch(variable) for pattern in unwanted)
        }


@cache
def fork_server() -> ForkServer:
    return ForkServer(_inherited() | reference_variables())


def _inherited() -> dict[str, str]:
    no_proxy = ",".join(filter(None, [os.environ.get("NO_PROXY"), LOOPBACK, "localhost"]))
    # Last, so that `ledgerline seed` is found and none of the user's own programs is hidden.
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    ours = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    return {
        **os.environ,
        "PATH": os.pathsep.join([*os.get_exec_path(), *ours]),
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
