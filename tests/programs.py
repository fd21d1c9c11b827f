"""Programs that some tests run. `.ci/run` installs them from conda-forge."""

import os
import shutil
from pathlib import Path

import pytest


def program(name):
    """Its path. Without it a test is skipped, except under CI, where it fails."""
    found = shutil.which(name, path=os.environ.get("TEST_PROGRAMS"))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found)
