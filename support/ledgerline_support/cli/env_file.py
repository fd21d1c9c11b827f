"""The file from which another shell gets a running stack's variables."""

import hashlib
import re
import shlex
import stat
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.control.guardian import Guardian

# Our file begins with this variable, set to a digest of the rest, so an edited copy is not ours.
_MARK = "LEDGERLINE_WROTE"
_MAX_BYTES = 64 * 1024
# Values that a shell assigns as they stand stay bare, since `docker --env-file` keeps quotes.
_BARE = re.compile(r"[\w@%+=:,./?-]*", re.ASCII)


def require_ours(path: Path) -> None:
    """The file is replaced and later removed, so it must hold nothing but an earlier run's."""
    try:
        if not path.parent.is_dir():
            raise CannotRun(f"Cannot write {path}: there is no such folder.")
        with suppress(FileNotFoundError):
            content = _content(path)
            if content is None or (content and content != _marked(content.partition(b"\n")[2])):
                raise CannotRun(f"{path} exists and was not written by `ledgerline up`.")
            path.unlink()
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None


def write_env_file(path: Path, variables: Mapping[str, str], cleanup: ExitStack) -> None:
    """Appears whole, and readable by its owner alone, since it holds the passwords."""
    require_ours(path)
    lines = [
        f"{name}={it if _BARE.fullmatch(it) else shlex.quote(it)}\n"
        for name, it in variables.items()
    ]
    content = _marked("".join(lines).encode())
    which = (str(path.absolute()), content.decode())
    cleanup.enter_context(cleanup.enter_context(Guardian()).if_killed(_remove_unchanged, *which))
    cleanup.callback(_remove_unchanged, *which)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None


def _marked(lines: bytes) -> bytes:
    return f"{_MARK}={hashlib.sha256(lines).hexdigest()[:16]}\n".encode() + lines


def _content(path: Path) -> bytes | None:
    """None for what cannot be ours: a link, a folder, a FIFO or a large file."""
    found = path.lstat()
    return path.read_bytes() if stat.S_ISREG(found.st_mode) and found.st_size < _MAX_BYTES else None


def _remove_unchanged(name: str, text: str) -> None:
    with suppress(OSError):
        if _content(Path(name)) == text.encode():
            Path(name).unlink()
