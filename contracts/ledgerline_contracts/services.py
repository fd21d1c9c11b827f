"""The seven services and how they are configured."""

from typing import Literal, get_args

CONTRACT_VERSION = 1

Service = Literal["gateway", "ledger", "risk", "sanctions", "fx", "insights", "notifier"]
SERVICES: tuple[Service, ...] = get_args(Service)
DOWNSTREAM = SERVICES[1:]

# Each consumer's group on the stream has the service's name.
CONSUMERS: tuple[Service, ...] = ("insights", "notifier")

DEFAULT_PORTS: dict[Service, int] = {name: 8000 + index for index, name in enumerate(SERVICES)}
DEFAULT_POSTGRES_DSN = "postgresql://ledgerline:ledgerline@localhost:5432/ledgerline"
DEFAULT_REDIS_URL = "redis://:ledgerline@localhost:6379/0"
DEFAULT_SEED = "1"


def url_variable(service: Service) -> str:
    """The environment variable that holds a service's address, such as `LEDGER_URL`."""
    return f"{service.upper()}_URL"


def default_url(service: Service) -> str:
    return f"http://localhost:{DEFAULT_PORTS[service]}"
