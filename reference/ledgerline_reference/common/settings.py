"""Configuration, from the environment."""

import os
from uuid import uuid4

from ledgerline_contracts import Service, services

HOST = os.environ.get("HOST", "127.0.0.1")
POSTGRES_DSN = os.environ.get("POSTGRES_DSN", services.DEFAULT_POSTGRES_DSN)
REDIS_URL = os.environ.get("REDIS_URL", services.DEFAULT_REDIS_URL)
SEED = os.environ.get("SEED", services.DEFAULT_SEED)

# Names this process in its health answer and on its connections.
INSTANCE_ID = uuid4().hex


def port(service: Service) -> int:
    return int(os.environ.get("PORT", services.DEFAULT_PORTS[service]))


def url(service: Service) -> str:
    return os.environ.get(services.url_variable(service), services.default_url(service))
