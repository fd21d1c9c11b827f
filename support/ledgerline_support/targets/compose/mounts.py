"""Host paths in the copy. None stays writable; a service that may write to one gets a copy."""

import hashlib
import os
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path, PurePosixPath

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.parts import STORES
from ledgerline_support.targets.control.containers import Container, engine_errors

from .tool import Config

_DATA_FOLDERS = ("/var/lib/postgresql", "/var/lib/redis", "/data", "/bitnami")
_MOST_COPIED_BYTES = 128 * 2**20
# What a file costs to copy beyond its bytes, so that very many small ones count as much.
_BYTES_PER_FILE = 4096


@dataclass(frozen=True)
class FolderCopy:
    """A volume that starts out with the files of a host folder."""

    source: Path
    # Paths in it that other mounts cover.
    covered: tuple[Path, ...]

    @property
    def volume(self) -> str:
        return f"copy-{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}"

    def paths(self) -> Iterator[Path]:
        for folder, folders, files in os.walk(self.source, onerror=_raise):
            folders[:] = [it for it in folders if Path(folder, it) not in self.covered]
            yield from (Path(folder, it) for it in folders)
            yield from (Path(folder, it) for it in files if Path(folder, it) not in self.covered)

    def is_feasible(self) -> bool:
        """A large folder stays read-only, unless that leaves no way to mount something inside."""
        try:
            sizes = (_BYTES_PER_FILE + _readable_size(it) for it in self.paths())
            small = all(total <= _MOST_COPIED_BYTES for total in accumulate(sizes))
        except OSError:
            return False
        return small or not all(it.exists() for it in self.covered)

    def fill(self, container: Container, target: str) -> None:
        with tempfile.TemporaryFile() as file:
            try:
                with tarfile.open(fileobj=file, mode="w") as archive:
                    root = tarfile.TarInfo(PurePosixPath(target).name)
                    root.type, root.mode = tarfile.DIRTYPE, 0o777
                    archive.addfile(root)
                    for path in self.paths() if self.source.exists() else ():
                        name = str(root.name / path.relative_to(self.source))
                        archive.add(path, name, recursive=False, filter=_open_to_all)
            except OSError as error:
                raise CannotRun(f"Cannot copy {error.filename}: {error.strerror}.") from None
            file.seek(0)
            with engine_errors(f"copy {self.source} for {container.name}"):
                container.container.put_archive(str(PurePosixPath(target).parent), file)


def long_form(mount: str | Config) -> Config:
    """Compose 1 prints the short form."""
    if not isinstance(mount, str):
        return mount
    if ":" not in mount:
        return {"type": "volume", "target": mount}
    source, target, *rest = mount.split(":")
    modes = [it for words in rest for it in words.split(",")]
    kind = "bind" if source.startswith("/") else "volume"
    return {"type": kind, "source": source, "target": target, "read_only": "ro" in modes}


def isolated_mounts(
    name: str, service: Config, project: Path, copies: dict[FolderCopy, tuple[str, str]]
) -> list[str | Config]:
    """Adds to `copies` each folder to copy, with a service and the path at which that mounts it."""
    written = service.get("volumes") or []
    mounts = [long_form(it) for it in written]
    targets = [PurePosixPath(it["target"]) for it in mounts]
    isolated: list[str | Config] = []
    for original, mount, target in zip(written, mounts, targets, strict=True):
        if mount["type"] != "bind":
            isolated.append(original)
            continue
        source = Path(mount["source"].replace("$$", "$"))
        inner = [it for it in targets if it != target and it.is_relative_to(target)]
        copy = FolderCopy(source, tuple(sorted(source / it.relative_to(target) for it in inner)))
        writable = not (mount.get("read_only") or name in STORES or service.get("read_only"))
        # A path far from the project, such as /var/log, may exist in the engine's VM alone.
        near = os.path.commonpath([source, project]) != "/"
        if name in STORES and _holds_data(target, service):
            isolated.append({"type": "volume", "target": str(target)})
        elif near and not source.exists() and not writable:
            # The engine would make the missing folder, as root, among the owner's files.
            isolated.append({"type": "volume", "target": str(target), "volume": {"nocopy": True}})
        elif near and writable and (copy in copies or not source.exists() or copy.is_feasible()):
            copies.setdefault(copy, (name, str(target)))
            volume = {"source": copy.volume, "target": str(target), "volume": {"nocopy": True}}
            isolated.append({"type": "volume"} | volume)
        else:
            isolated.append(_read_only(original))
    return isolated


def _read_only(mount: str | Config) -> str | Config:
    if not isinstance(mount, str):
        return mount | {"read_only": True}
    source, target, *modes = mount.split(":")
    kept = [it for mode in modes for it in mode.split(",") if it not in ("rw", "ro")]
    return f"{source}:{target}:{','.join(['ro', *kept])}"


def _holds_data(target: PurePosixPath, store: Config) -> bool:
    chosen = (store.get("environment") or {}).get("PGDATA")
    folders = [PurePosixPath(it) for it in (*_DATA_FOLDERS, chosen) if it]
    return target.suffix != ".conf" and any(
        target.is_relative_to(folder) or folder.is_relative_to(target) for folder in folders
    )


def _readable_size(path: Path) -> int:
    if not (path.is_symlink() or os.access(path, os.R_OK)):
        raise PermissionError(path)
    return path.lstat().st_size


def _open_to_all(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Engines in a VM let any user of a container write to a mounted folder."""
    entry.mode |= 0o777 if entry.mode & 0o100 else 0o666
    return None if entry.isdev() else entry


def _raise(error: OSError) -> None:
    raise error
