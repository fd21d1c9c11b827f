"""The file from which another shell gets a running stack's variables."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import meaningful_lines
from ledgerline_support.stack.addresses import Addresses


def require_ours(path: Path) -> None:
    """The file is replaced and later removed, so it must hold nothing but an earlier run's."""
    if not path.parent.is_dir():
        raise CannotRun(f"Cannot write {path}: there is no such folder.")
    if path.exists():
        names = [line.partition("=")[0] for _, line in meaningful_lines(path)]
        ours = list(Addresses(dict.fromkeys(SERVICES, ""), "", "").environment())
        if not path.is_file() or (path.stat().st_size and names != ours):
            raise CannotRun(f"{path} exists and was not written by `ledgerline up`.")
        path.unlink()


def write_env_file(path: Path, variables: Mapping[str, str], cleanup: ExitStack) -> None:
    """Appears whole, and readable by its owner alone, since it holds the passwords."""
    cleanup.callback(path.unlink, missing_ok=True)
    try:
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.writelines(f"{name}={value}\n" for name, value in variables.items())
        Path(file.name).replace(path)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
