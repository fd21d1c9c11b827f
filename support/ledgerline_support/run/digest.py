"""A fingerprint of everything that decides a verdict."""

import hashlib

from ledgerline_support.common.layout import SUITE, SUPPORT, package_folder

_SUFFIXES = {".py", ".feature", ".json"}


def suite_digest() -> str:
    """The same in a checkout and in an installed wheel, whatever git did to the line ends."""
    digest = hashlib.sha256()
    roots = [SUITE / "features", SUITE / "steps", SUPPORT, package_folder("ledgerline_contracts")]
    files = [(path, root.parent) for root in roots for path in sorted(root.rglob("*"))]
    for path, top in [(SUITE / "environment.py", SUITE), *files]:
        if path.suffix in _SUFFIXES:
            digest.update(f"\0{path.relative_to(top).as_posix()}\0".encode())
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
