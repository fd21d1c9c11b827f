"""Programs that some tests run. `python -m tests.programs FOLDER` installs them from conda-forge.

TEST_PROGRAMS names the folder that holds them; without it they are looked for on PATH.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import pytest

NEWEST_PYTHON = "3.15"
PACKAGES = [
    "actionlint",
    "docker-buildx",
    "docker-compose",
    "k6",
    "prometheus",
    f"python={NEWEST_PYTHON}",
]


def program(name):
    """Its path. Without it a test is skipped, except under CI, where it fails."""
    found = shutil.which(name, path=os.environ.get("TEST_PROGRAMS"))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found)


async def install(prefix):
    import rattler

    records = await rattler.solve(
        ["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False, execute_link_scripts=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve()))
