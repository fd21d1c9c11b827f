"""Finds Postgres and Redis on this machine, or else fetches them once from conda-forge."""

import asyncio
import fcntl
import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.control.processes import as_user

_PACKAGES = {"postgres": "postgresql>=17,<19", "redis-server": "redis-server>=7.2,<9"}
_OLDEST = {"postgres": 15, "redis-server": 7}
_ROOT = Path("/")
# Where Debian, the Postgres RPMs, Homebrew and Postgres.app keep a Postgres that is not on PATH.
_OFF_PATH = (
    "usr/lib/postgresql/*",
    "usr/pgsql-*",
    "opt/homebrew/opt/postgresql*",
    "usr/local/opt/postgresql*",
    "home/linuxbrew/.linuxbrew/opt/postgresql*",
    "Applications/Postgres.app/Contents/Versions/*",
)


def store_user() -> pwd.struct_passwd | None:
    """Postgres refuses to run as root, so root runs the stores as `nobody`."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def find(program: str, announce: Callable[[str], None]) -> Path:
    installed = [
        it for home in _OFF_PATH for it in sorted(_ROOT.glob(f"{home}/bin/{program}"))[::-1]
    ]
    on_path = [Path(found)] if (found := shutil.which(program)) else []
    for candidate in [*on_path, *installed]:
        if _usable(program, candidate):
            # initdb lies beside the real postgres. Redis, though, acts on the name it is called by.
            return candidate.resolve() if program == "postgres" else candidate
    fetched = _fetch(program, announce)
    if not _usable(program, fetched):
        raise CannotRun(f"{fetched} does not run. Delete {fetched.parents[1]} to fetch it again.")
    return fetched


def _usable(program: str, path: Path) -> bool:
    try:
        printed = subprocess.run(
            [path, "--version"], capture_output=True, text=True, cwd="/", **as_user(store_user())
        ).stdout
    except OSError:
        return False
    version = re.search(r"(?:\) |v=)([0-9]+)", printed)
    if not version or int(version[1]) < _OLDEST[program]:
        return False
    home = path.resolve().parents[1]
    statistics = ("lib*/pg_stat_statements.*", "lib*/p*sql*/pg_stat_statements.*")
    return program != "postgres" or any(any(home.glob(pattern)) for pattern in statistics)


def _fetch(program: str, announce: Callable[[str], None]) -> Path:
    # Root's own cache is closed to the user that runs the stores.
    cache = site_cache_path("ledgerline") if store_user() else user_cache_path("ledgerline")
    prefix = cache / program
    complete = prefix / ".complete"
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                announce(f"Fetching {program} from conda-forge into {cache}, once.")
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(_PACKAGES[program], prefix, cache / "downloads"))
                shutil.rmtree(cache / "downloads")
                complete.touch()
    # py-rattler's errors share no base class.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise CannotRun(
            f"Found no {program} {_OLDEST[program]} or later, and could not fetch it: {cause}"
        ) from None
    finally:
        os.umask(umask)
    return prefix / "bin" / program


async def _install(package: str, prefix: Path, downloads: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads, show_progress=False, execute_link_scripts=False
    )
