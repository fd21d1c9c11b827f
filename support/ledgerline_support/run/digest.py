"""A fingerprint of everything that decides a verdict."""

import hashlib

from ledgerline_support.common.layout import SUITE, SUPPORT, package_folder

_SUFFIXES = {".py", ".feature", ".json"}


def suite_digest() -> str:
    """The same in a checkout and in an installed wheel, whatever git did to the line ends."""
    digest = hashlib.sha256()
    contracts = package_folder("ledgerline_contracts")
    for root in (SUITE / "features", SUITE / "steps", SUPPORT, contracts):
        for path in sorted(root.rglob("*")):
            if path.suffix in _SUFFIXES:
                digest.update(f"\0{path.relative_to(root.parent).as_posix()}\0".encode())
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
