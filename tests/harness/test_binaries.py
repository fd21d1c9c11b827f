import shutil
import tempfile
from pathlib import Path

import pytest

from ledgerline_support.targets.stores import binaries


@pytest.mark.parametrize("homebrew", ["opt/homebrew", "usr/local"])
def test_homebrews_keg_only_postgres_is_found(monkeypatch, homebrew):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        keg = root / homebrew / "Cellar/postgresql@17/17.6"
        for file in ("bin/postgres", "lib/postgresql/pg_stat_statements.dylib"):
            (keg / file).parent.mkdir(parents=True)
            (keg / file).write_text("#!/bin/sh\necho 'postgres (PostgreSQL) 17.6 (Homebrew)'")
            (keg / file).chmod(0o755)
        (root / homebrew / "opt").mkdir()
        (root / homebrew / "opt/postgresql@17").symlink_to(keg)
        monkeypatch.setattr(binaries, "_ROOT", root)
        monkeypatch.setattr(shutil, "which", lambda _: None)
        assert binaries.find("postgres", pytest.fail) == keg / "bin/postgres"
