"""Where a stack is, in the environment variables of the contract."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from ledgerline_contracts import Service
from ledgerline_contracts.services import url_variable
from ledgerline_support.common.errors import CannotRun

from .ports import LOOPBACK

_SCHEMES = {"POSTGRES_DSN": ("postgresql", "postgres"), "REDIS_URL": ("redis", "rediss")}


@dataclass(frozen=True)
class Addresses:
    urls: dict[Service, str]
    postgres_dsn: str
    redis_url: str

    def environment(self) -> dict[str, str]:
        return {url_variable(service): url for service, url in self.urls.items()} | {
            "POSTGRES_DSN": self.postgres_dsn,
            "REDIS_URL": self.redis_url,
        }

    def passwords(self) -> set[str]:
        found = {urlsplit(url).password for url in self.environment().values()}
        found |= {parameters(url).get("password") for url in (self.postgres_dsn, self.redis_url)}
        return {form for password in found if password for form in (password, unquote(password))}


def from_environment(variable: str, default: str) -> str:
    return checked(variable, os.environ.get(variable, "").strip() or default)


def checked(variable: str, url: str) -> str:
    """A well-formed address. The error never repeats it, since it may hold a password."""
    schemes = _SCHEMES.get(variable, ("http", "https"))
    try:
        parts = urlsplit(url)
        scheme = parts.scheme.partition("+")[0] if variable == "POSTGRES_DSN" else parts.scheme
        if scheme in schemes and parts.hostname and parts.port != 0 and url.isprintable():
            return url.rstrip("/")
    except ValueError:
        pass
    raise CannotRun(f"{variable} is not a URL of the form {schemes[0]}://host:port.")


def parameters(url: str) -> dict[str, str]:
    """As libpq reads them, for which a plus is not a space."""
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&") if pair)
    return {unquote(name): unquote(value) for name, _, value in pairs}


def keeping(url: str, wanted: Callable[[str], bool]) -> str:
    """The address with only the wanted parameters."""
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if wanted(unquote(pair.partition("=")[0]))]
    return parts._replace(query="&".join(kept)).geturl()


def on_loopback(url: str, port: int) -> str:
    """The same address, credentials and all, as published on this machine."""
    if url.startswith("redis"):
        # The rest tune the service's own Redis library, whichever that is.
        url = keeping(url, lambda name: name in ("db", "username", "password"))
    parts = urlsplit(keeping(url, lambda name: name not in ("host", "hostaddr", "port")))
    credentials, at, _ = parts.netloc.rpartition("@")
    return parts._replace(netloc=f"{credentials}{at}{LOOPBACK}:{port}").geturl()


def with_database(dsn: str, database: str) -> str:
    parts = urlsplit(keeping(dsn, lambda name: name not in ("dbname", "database")))
    return parts._replace(path=f"/{database}").geturl()
