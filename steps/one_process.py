"""How many processes serve each service."""

from dataclasses import dataclass

from ledgerline_contracts import Service
from ledgerline_support.goals.services.one_process import require_one_each, serving_processes
from steps.language.gherkin import then, when
from steps.language.world import World


@dataclass
class Servers:
    counts: dict[Service, int]


@when("many connections are opened to each service")
def open_connections(world: World) -> Servers:
    """Counts the processes of each service that take them."""
    return Servers(serving_processes(world.stack))


@then("one process of each service takes them all")
def one_process_each(world: World, servers: Servers) -> None:
    """No service has several worker processes."""
    require_one_each(servers.counts)
