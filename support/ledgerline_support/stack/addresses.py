"""Where a stack is, in the environment variables of the contract."""

import os
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from ledgerline_contracts import Service
from ledgerline_contracts.services import DEFAULT_POSTGRES_DSN, url_variable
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
        # The published default is no secret, and is the product's name too.
        found -= {urlsplit(DEFAULT_POSTGRES_DSN).password}
        return {form for password in found if password for form in (password, unquote(password))}


def from_environment(variable: str, default: str) -> str:
    return checked(variable, os.environ.get(variable, "").strip() or default)


def checked(variable: str, url: str) -> str:
    """A well-formed address. The error never repeats it, since it may hold a password."""
    schemes = _SCHEMES.get(variable, ("http", "https"))
    try:
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and url.isprintable():
            return url.rstrip("/")
    except ValueError:
        pass
    raise CannotRun(f"{variable} is not a URL of the form {schemes[0]}://host:port.")


def on_loopback(url: str, port: int) -> str:
    """The same address, credentials and all, as published on this machine."""
    parts = urlsplit(url)
    credentials, at, _ = parts.netloc.rpartition("@")
    return parts._replace(netloc=f"{credentials}{at}{LOOPBACK}:{port}").geturl()


def with_database(dsn: str, database: str) -> str:
    return urlsplit(dsn)._replace(path=f"/{database}").geturl()
