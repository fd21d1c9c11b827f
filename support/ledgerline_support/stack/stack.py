"""A stack under judgement, whichever way it was started."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from ledgerline_contracts import (
    CONTRACT_VERSION,
    SERVICES,
    Health,
    SeedManifest,
    Service,
    deadlines,
    operations,
)
from ledgerline_support.client.answers import Answer, problems
from ledgerline_support.client.api import Api
from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import CannotRun, Failure, Skipped
from ledgerline_support.common.host import HostWatch
from ledgerline_support.common.text import hide, safe

from .addresses import Addresses
from .connections import Connections
from .insides import Insides
from .parts import Part, Watch, unwatched
from .ports import LOOPBACK
from .readiness import await_ready

NEEDS_CONTROL = (
    "Let the suite start the stack (--procfile, --compose), or name its Compose project "
    "with --attach --project NAME."
)


def stored_manifest(stores: Connections) -> SeedManifest:
    stored = stores.column("SELECT manifest::text FROM seed_manifest")
    try:
        [text] = stored
        return SeedManifest.model_validate_json(text)
    except ValidationError as error:
        raise Failure("seed_manifest holds a SeedManifest", problems(error)) from None
    except ValueError:
        raise Failure("seed_manifest holds one row", f"{len(stored)} rows") from None


class Stack:
    def __init__(self, description: str, addresses: Addresses, cleanup: ExitStack) -> None:
        self.description = description
        self.addresses = addresses
        self.cleanup = cleanup
        hide(addresses.passwords())
        tls = any(url.startswith("https") for url in addresses.urls.values())
        self.http = cleanup.enter_context(Http(tls))
        self.stores = cleanup.enter_context(Connections(addresses))
        self.host = cleanup.enter_context(HostWatch())

        # What follows is filled in by the target, as far as it can offer it.
        self.parts: dict[str, Part] = {}
        self.insides: Mapping[Service, Insides] = {}
        # Tells the user what a long wait is for.
        self.announce: Callable[[str], None] = lambda _: None
        self.reference_services: list[Service] = []
        # Makes the seed command, for a database on the stack's server and a value of SEED.
        self.seeder: Callable[[str, str], Part] | None = None
        # Lists the signs that services export telemetry.
        self.exporters: Callable[[], list[str]] | None = None
        # The address on this machine at which the services can reach the suite.
        self.suite_host = LOOPBACK
        # Why the services cannot reach the suite, if they cannot.
        self.out_of_reach = ""
        # Where this machine reaches what the user's own files put at a URL, such as their Loki.
        self.reach: Callable[[str], str] = lambda url: url
        # Sets the variables that a stopped service gets at its next start, over its usual ones.
        self.override: Callable[[Service, Mapping[str, str]], None] | None = None

    def api(self) -> Api:
        return Api(self.http, self.addresses.urls)

    def part(self, name: str) -> Part:
        if name not in self.parts:
            raise Skipped(f"This needs to control {name} or read its log. {NEEDS_CONTROL}")
        return self.parts[name]

    def safe(self, text: str) -> str:
        return safe(text)

    @contextmanager
    def hiding_passwords(self) -> Iterator[None]:
        """For starting up: a command that fails may print its environment."""
        try:
            yield
        except CannotRun as error:
            raise CannotRun(self.safe(str(error))) from None

    @cached_property
    def manifest(self) -> SeedManifest:
        return stored_manifest(self.stores)

    def health(self, service: Service, timeout: float = 2) -> Health:
        operation = operations.HEALTH[service]
        exchange = self.http.submit(self.api().prepare(operation), timeout).result()
        answer = Answer(operation, exchange)
        if answer.data.contract_version != CONTRACT_VERSION:
            seen = str(answer.data.contract_version)
            raise answer.failure(f"with contract_version {CONTRACT_VERSION}", seen)
        return answer.data

    def start(
        self, names: Iterable[str], seconds: float = deadlines.START, watch: Watch = unwatched
    ) -> None:
        """Starts parts side by side, and returns when all of them answer."""
        parts = [self.parts[name] for name in names]
        if len(parts) == 1:
            # No thread can be started while Python exits, when an attached stack is put back.
            parts[0].start()
        else:
            with ThreadPoolExecutor() as threads:
                list(threads.map(lambda part: part.start(), parts))
        self.await_answers(parts, seconds, watch)

    def await_answers(
        self, parts: list[Part], seconds: float = deadlines.START, watch: Watch = unwatched
    ) -> None:
        def probe(name: str) -> None:
            watch()
            self._probe(name)

        await_ready(parts, probe, seconds, lambda words: self.announce(self.safe(words)))

    def _probe(self, name: Any) -> None:
        if name in SERVICES:
            self.health(name)
            return
        self.stores.drop()
        if name == "redis":
            self.stores.redis.ping()
        else:
            self.stores.value("SELECT 1")
