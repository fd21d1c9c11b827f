"""Leaves the seed no way out of the copy, since it may take an address from a file of its own."""

import re

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.own_stores import ADVICE
from ledgerline_support.stack.parts import Part
from ledgerline_support.targets.control.route import FENCED

from .tool import Config

# On older engines `internal` alone leaves the host within reach. Podman refuses the option.
_NO_HOST = {"com.docker.network.bridge.inhibit_ipv4": "true"}
# These would go on trying for a minute.
_NO_RETRIES = {"npm_config_fetch_retries": "0", "PIP_RETRIES": "0"}
_DOWNLOAD = re.compile(
    r"(?i)\b(download(ing|ed)?|registry|no matching distribution|service index|curl|wget"
    r"|(failed to|could not|unable to) (fetch|transfer|resolve (all|dependenc|plugin)\w*))\b"
)
_STORE_PORT = re.compile(r"\b(5432|6379)\b")


class SeedDownloads(Exception):
    """The seed failed for want of a download, so the copy must be made without the fence."""


def fence_seed(config: Config) -> None:
    """Moves it to networks that lead nowhere, which all but the seven services join too."""
    from testcontainers.core.docker_client import is_podman

    services, seed = config["services"], config["services"]["seed"]
    for network in list(seed.get("networks", {})):
        closed = {"internal": True, "driver_opts": {} if is_podman() else _NO_HOST}
        config["networks"][network + FENCED] = config["networks"][network] | closed
        for name, service in services.items():
            if name not in SERVICES and network in service.get("networks", {}):
                service["networks"][network + FENCED] = service["networks"][network]
        del seed["networks"][network]
        # No resolver is there, so an outside name fails at once.
        seed["dns"] = ["127.0.0.1"]
        seed["environment"] = _NO_RETRIES | (seed.get("environment") or {})


def explained(failure: CannotRun, seed: Part) -> Exception:
    """For a seed that failed behind the fence."""
    last_words = seed.log.tail(100)
    if any(map(_DOWNLOAD.search, last_words)) and not any(map(_STORE_PORT.search, last_words)):
        return SeedDownloads()
    return CannotRun(
        f"{failure}\nThe seed can reach only the project's own services. If it tried another "
        f"database: {ADVICE[0].lower()}{ADVICE[1:]}"
    )
