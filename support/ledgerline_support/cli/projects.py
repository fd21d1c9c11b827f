"""`ledgerline export`: the reference, as a project of the user's own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.layout import SUITE, package_folder

_REFERENCE = SUITE / "reference"
# Not the installed package's name, so that Python can never run that in place of the user's copy.
_OWN_PACKAGE = "ledgerline_services"


def write_compose_project(folder: Path) -> None:
    """Lays the files out as in a checkout, so that one Dockerfile serves both."""
    with _writing_to(folder):
        _copy_package("ledgerline_contracts", folder / "contracts/ledgerline_contracts")
        for package in ("ledgerline_reference", "ledgerline_instrumented"):
            _copy_package(package, folder / "reference" / package)
        for name in ("Dockerfile", "requirements.txt"):
            shutil.copy(_REFERENCE / name, folder / "reference")
        shutil.copytree(_REFERENCE / "observability", folder / "observability")
        for file in (folder / "observability").iterdir():
            # The back ends read these as users of their own, whatever this one's umask is.
            file.chmod(0o644)
        _copy_text(
            _REFERENCE / "compose.yaml", folder / "compose.yaml", "context: ..", "context: ."
        )
    print(f"Wrote {folder / 'compose.yaml'}, for `ledgerline check --compose`.")


def write_source_project(folder: Path) -> None:
    with _writing_to(folder):
        _copy_package("ledgerline_contracts", folder / "ledgerline_contracts")
        _copy_package("ledgerline_reference", folder / _OWN_PACKAGE)
        main = folder / _OWN_PACKAGE / "__main__.py"
        _copy_text(main, main, "ledgerline_reference", _OWN_PACKAGE)
        shutil.copy(_REFERENCE / "source/README.md", folder)
        # A blank line parts the plain reference's requirements from the instrumented one's.
        plain = (_REFERENCE / "requirements.txt").read_text("utf-8").partition("\n\n")[0]
        wanted = [line for line in plain.splitlines() if not line.startswith("#")]
        _write_lines(folder / "requirements.txt", wanted)
        commands = [f"{it}: python -m {_OWN_PACKAGE} {it}" for it in (*SERVICES, "seed")]
        _write_lines(folder / "Procfile", commands)
    print(f"Wrote the seven services to {folder}. Start with {folder / 'README.md'}.")


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        if folder.exists() and any(folder.iterdir()):
            raise CannotRun(f"{folder} is not empty, so nothing was written.")
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except shutil.Error as error:
        # copytree goes on after a failure, and lists the source, target and reason of each.
        raise CannotRun(f"Cannot write to {folder}: {error.args[0][0][2]}.") from None
    except OSError as error:
        raise CannotRun(f"Cannot write to {folder}: {error.strerror}.") from None


def _copy_package(name: str, to: Path) -> None:
    shutil.copytree(package_folder(name), to, ignore=shutil.ignore_patterns("__pycache__"))


def _copy_text(source: Path, target: Path, old: str, new: str) -> None:
    target.write_text(source.read_text("utf-8").replace(old, new), "utf-8")


def _write_lines(file: Path, lines: list[str]) -> None:
    file.write_text("".join(f"{line}\n" for line in lines), "utf-8")
