"""Throwaway Postgres and Redis: in containers where that works, else as native processes."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.parts import Part, run_to_end
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process, as_user

from . import binaries
from .choice import StoreChoice

_POSTGRES_OPTIONS = [
    "--shared_preload_libraries=pg_stat_statements",
    "--max_connections=200",
    # Commits still reach the operating system, so they survive every crash that the suite causes.
    "--fsync=off",
    # Unlike the default, this leaves nothing outside the data folder when Postgres is killed.
    "--dynamic_shared_memory_type=mmap",
    # Tables that are filled as they are made skip the log, which leaves less to write and to copy.
    "--wal_level=minimal",
    "--max_wal_senders=0",
    # Far from UTC, so that a session's local time cannot pass for it.
    "--timezone=America/St_Johns",
]
# The seed fills this, where the usual 128 MB would go on filling for hours.
_SMALL_CACHE = ["--shared_buffers=32MB"]
_LOGIN = "scram-sha-256"
_SHUTDOWN_SECONDS = 60
# The seeded database, the sorts that index it, and what a run adds.
_NEEDED_MIB = 200
_REDIS_OPTIONS = ["--appendonly", "yes", "--save", ""]


@dataclass(frozen=True)
class Snapshot:
    """The data of stores that have stopped, from which copies can start."""

    role: str
    password: str
    programs: dict[str, Path]
    # For each store, a folder if it was native, and else an archive.
    data: dict[str, Path]


class ThrowawayStores:
    def __init__(
        self, guardian: Guardian, cleanup: ExitStack, source: Snapshot | None, lasting: bool = False
    ) -> None:
        self._postgres_options = _POSTGRES_OPTIONS + (_SMALL_CACHE if lasting else [])
        self._guardian, self._cleanup = guardian, cleanup
        self._source = source
        # No other Postgres has a role of this name.
        self.role = source.role if source else f"ledgerline_{secrets.token_hex(4)}"
        self._password = source.password if source else secrets.token_hex(16)
        self._programs = dict(source.programs) if source else {}
        self._data: dict[str, Path] = {}
        self._postgres_port, self._redis_port = reserve_port(cleanup), reserve_port(cleanup)
        self.postgres_dsn = (
            f"postgresql://{self.role}:{self._password}@{LOOPBACK}:{self._postgres_port}"
            "/postgres?sslmode=disable"
        )
        self.redis_url = f"redis://:{self._password}@{LOOPBACK}:{self._redis_port}/0"

    def launch(self, choice: StoreChoice, announce: Callable[[str], None]) -> list[Part]:
        """Starts both without waiting for them. The choice is a settled one."""
        if choice.kind == "docker":
            return self._in_containers(choice)
        if not self._source:
            self._programs["redis"] = binaries.find("redis-server", announce)
            self._programs["postgres"] = binaries.find("postgres", announce)
        parts: list[Part] = []
        for make in (self._native_redis, self._native_postgres):
            parts.append(make())
            parts[-1].start()
        return parts

    def snapshot(self, parts: Iterable[Part]) -> Snapshot:
        """Ends the stores. Their data lasts as long as the guardian."""
        for part in parts:
            if isinstance(part, Process):
                part.stop(_SHUTDOWN_SECONDS)
            else:
                from .in_containers import save_data

                self._data[part.name] = self._guardian.folder() / "data.tar"
                _require_room(self._data[part.name].parent)
                save_data(part, self._data[part.name], _SHUTDOWN_SECONDS)
        return Snapshot(self.role, self._password, self._programs, self._data)

    def _in_containers(self, choice: StoreChoice) -> list[Part]:
        from ledgerline_support.targets.control.removal import making_containers, remove_promptly

        from .in_containers import DATA, Store, can_share_our_network

        address = LOOPBACK if can_share_our_network() else "0.0.0.0"
        redis = ["redis-server", *_REDIS_OPTIONS, "--requirepass", self._password]
        redis += ["--bind", address, "--port", str(self._redis_port), "--dir", str(DATA["redis"])]
        postgres = ["postgres", "-h", address, *self._postgres_options]
        variables = {
            "PGDATA": str(DATA["postgres"] / "data"),
            "PGPORT": str(self._postgres_port),
            "POSTGRES_USER": self.role,
            "POSTGRES_PASSWORD": self._password,
            "POSTGRES_DB": "postgres",
            # Or the image would trust whoever calls from loopback.
            "POSTGRES_INITDB_ARGS": f"--no-sync --auth-host={_LOGIN}",
        }
        stores = [
            Store("postgres", choice.postgres_image, postgres, variables, self._postgres_port),
            Store("redis", choice.redis_image, redis, {}, self._redis_port),
        ]
        data = self._source.data if self._source else {}
        self._cleanup.callback(remove_promptly, self._guardian)
        with making_containers(self._guardian):
            parts = [it.launch(self._guardian.run_id, data.get(it.name)) for it in stores]
        return [*reversed(parts)]

    def _native_postgres(self) -> Process:
        program = self._programs["postgres"]
        self._make_folder("postgres", {"password": self._password})
        if not self._source:
            initdb = [str(program.with_name("initdb")), "-D", "data", "-U", self.role]
            initdb += [f"--auth={_LOGIN}", "--pwfile=password", "--encoding=UTF8", "--locale=C"]
            run_to_end(self._process("postgres", [*initdb, "--no-sync"]), 60)
        server = [str(program), "-D", "data", "-h", LOOPBACK, "-p", str(self._postgres_port)]
        process = self._process("postgres", [*server, "-k", "", *self._postgres_options])
        # SIGTERM would wait for every client to leave, and SIGKILL would leave shared memory.
        process.stop_signal, process.last_signal = signal.SIGINT, signal.SIGQUIT
        return process

    def _native_redis(self) -> Process:
        # In a file, because other users can read a command line.
        self._make_folder("redis", {"redis.conf": f"requirepass {self._password}\n"})
        command = [str(self._programs["redis"]), "redis.conf", "--bind", LOOPBACK]
        return self._process("redis", [*command, "--port", str(self._redis_port), *_REDIS_OPTIONS])

    def _make_folder(self, name: str, files: dict[str, str]) -> None:
        folder = self._data[name] = self._guardian.folder()
        _require_room(folder.parent)
        for file, text in files.items():
            (folder / file).write_text(text)
        if user := binaries.store_user():
            _require_open(folder.resolve().parent, user)
            for path in [folder, *folder.iterdir()]:
                shutil.chown(path, user.pw_uid, user.pw_gid)
        if self._source:
            # As the stores' user, so that the copies are that user's too.
            copy = ["cp", "-Rp", f"{self._source.data[name]}/.", "."]
            run_to_end(self._process(name, copy), 60)

    def _process(self, name: str, command: list[str]) -> Process:
        environment = {"PATH": os.defpath, "LC_ALL": "C"}
        folder, user = self._data[name], binaries.store_user()
        return Process(name, command, self._guardian, environment, folder, user)


def _require_room(folder: Path) -> None:
    """Postgres often names another cause for a full disk, and the services would get the blame."""
    if (free := shutil.disk_usage(folder).free // 2**20) < _NEEDED_MIB:
        raise CannotRun(
            f"The disk of {folder} is too full: the stores need {_NEEDED_MIB} MiB, and {free} MiB "
            "are free. Make room, or set TMPDIR to a folder on another disk."
        )


def _require_open(folder: Path, user: pwd.struct_passwd) -> None:
    if subprocess.run(["test", "-x", folder], **as_user(user)).returncode:
        raise CannotRun(
            f"Root runs the stores as the user {user.pw_name}, who cannot enter {folder}. "
            "Set TMPDIR to a folder that all users can enter, such as /tmp."
        )
