"""Reaches a running stack for the commands that need only its gateway."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ledgerline_contracts import Service, operations
from ledgerline_contracts.services import DOWNSTREAM, url_variable
from ledgerline_support.client.api import Api
from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.stack.addresses import checked, from_environment


@contextmanager
def running_stack(gateway: str) -> Iterator[Api]:
    """An Api for the gateway, and for its other services where the environment names them."""
    urls: dict[Service, str] = {"gateway": checked("GATEWAY_URL", gateway.strip())}
    if gateway == os.environ.get("GATEWAY_URL"):
        named = [service for service in DOWNSTREAM if os.environ.get(url_variable(service))]
        urls |= {service: from_environment(url_variable(service), "") for service in named}
    with Http(tls=gateway.startswith("https")) as http:
        api = Api(http, urls)
        try:
            api.get(operations.HEALTH["gateway"])
        except Failure as failure:
            raise CannotRun(
                f"No Ledgerline gateway answers at {gateway}: {failure.seen}. "
                "Set GATEWAY_URL to the address that `ledgerline up` prints."
            ) from None
        try:
            yield api
        except Failure as failure:
            raise CannotRun(f"Expected: {failure.expected}. Seen: {failure.seen}") from None
