"""Throwaway Postgres and Redis: in containers where that works, else as native processes."""

import os
import secrets
import shutil
import signal
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.parts import Part, run_to_end
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process

from . import binaries

_USER = "ledgerline"
_POSTGRES_OPTIONS = [
    "--shared_preload_libraries=pg_stat_statements",
    "--max_connections=200",
    # Commits still reach the operating system, so they survive every crash that the suite causes.
    "--fsync=off",
    # Unlike the default, this leaves nothing outside the data folder when Postgres is killed.
    "--dynamic_shared_memory_type=mmap",
]
_REDIS_OPTIONS = ["--appendonly", "yes", "--save", ""]


@dataclass(frozen=True)
class StoreChoice:
    kind: Literal["auto", "docker", "native"]
    postgres_image: str
    redis_image: str


def _docker_has_images(choice: StoreChoice, announce: Callable[[str], None]) -> bool:
    from ledgerline_support.targets.control.containers import require_images

    try:
        require_images([choice.postgres_image, choice.redis_image], announce)
    except CannotRun as error:
        if choice.kind == "docker":
            raise
        announce(f"{error} Using native stores.")
        return False
    return True


class ThrowawayStores:
    def __init__(self, guardian: Guardian, cleanup: ExitStack) -> None:
        self._guardian = guardian
        self._password = secrets.token_hex(16)
        self._postgres_port, self._redis_port = reserve_port(cleanup), reserve_port(cleanup)
        self.postgres_dsn = (
            f"postgresql://{_USER}:{self._password}@{LOOPBACK}:{self._postgres_port}"
            "/postgres?sslmode=disable"
        )
        self.redis_url = f"redis://:{self._password}@{LOOPBACK}:{self._redis_port}/0"

    def launch(
        self, choice: StoreChoice, announce: Callable[[str], None]
    ) -> tuple[str, list[Part]]:
        """Starts both without waiting for them, and says in which way."""
        if choice.kind != "native" and _docker_has_images(choice, announce):
            return "Docker", self._in_containers(choice)
        parts: list[Part] = [self._native_redis(announce), self._native_postgres(announce)]
        for part in parts:
            part.start()
        return "native", parts

    def _in_containers(self, choice: StoreChoice) -> list[Part]:
        from ledgerline_support.targets.control import containers

        self._guardian.watch_containers()
        postgres = containers.launch(
            "postgres",
            choice.postgres_image,
            ["postgres", *_POSTGRES_OPTIONS],
            {
                "POSTGRES_USER": _USER,
                "POSTGRES_PASSWORD": self._password,
                "POSTGRES_DB": "postgres",
                "POSTGRES_INITDB_ARGS": "--no-sync",
            },
            {5432: self._postgres_port},
            self._guardian.run_id,
        )
        redis = containers.launch(
            "redis",
            choice.redis_image,
            ["redis-server", *_REDIS_OPTIONS, "--requirepass", self._password],
            {},
            {6379: self._redis_port},
            self._guardian.run_id,
        )
        return [redis, postgres]

    def _native_postgres(self, announce: Callable[[str], None]) -> Process:
        program = binaries.find("postgres", announce)
        folder = self._folder({"password": self._password})
        initdb = [str(program.with_name("initdb")), "-D", "data", "-U", _USER, "--no-sync"]
        initdb += ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C"]
        run_to_end(self._process("postgres", initdb, folder), 60)
        server = [str(program), "-D", "data", "-h", LOOPBACK, "-p", str(self._postgres_port)]
        process = self._process("postgres", [*server, "-k", "", *_POSTGRES_OPTIONS], folder)
        # SIGTERM would wait for every client to leave, and SIGKILL would leave shared memory.
        process.stop_signal, process.last_signal = signal.SIGINT, signal.SIGQUIT
        return process

    def _native_redis(self, announce: Callable[[str], None]) -> Process:
        program = binaries.find("redis-server", announce)
        # In a file, because other users can read a command line.
        folder = self._folder({"redis.conf": f"requirepass {self._password}\n"})
        command = [str(program), "redis.conf", "--bind", LOOPBACK, "--port", str(self._redis_port)]
        return self._process("redis", [*command, *_REDIS_OPTIONS], folder)

    def _folder(self, files: dict[str, str]) -> Path:
        folder = self._guardian.folder()
        for name, text in files.items():
            (folder / name).write_text(text)
        if user := binaries.store_user():
            for path in [folder, *folder.iterdir()]:
                shutil.chown(path, user.pw_uid, user.pw_gid)
        return folder

    def _process(self, name: str, command: list[str], folder: Path) -> Process:
        environment = {"PATH": os.defpath, "LC_ALL": "C"}
        return Process(name, command, self._guardian, environment, folder, binaries.store_user())
