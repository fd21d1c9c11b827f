"""Where the suite's files are, in a checkout and in an installed wheel."""

from importlib.util import find_spec
from pathlib import Path

SUPPORT = Path(__file__).resolve().parents[1]
_INSTALLED = SUPPORT.parent / "ledgerline_suite"

# Holds features/, steps/, environment.py and reference/ with the container files.
SUITE = _INSTALLED if _INSTALLED.is_dir() else SUPPORT.parents[1]
# Holds the suite's own copy of ledgerline_contracts.
OWN_CONTRACTS = SUITE / "contracts"


def package_folder(name: str) -> Path:
    """Found without importing it."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent
