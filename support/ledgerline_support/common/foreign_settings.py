"""What steers Hypothesis and Schemathesis in a user's own tests must not steer ours."""

import os


def ignore_foreign_settings() -> None:
    """Must come before either is imported. One can name code to load, another a folder to fill."""
    for name in list(os.environ):
        if name.startswith(("HYPOTHESIS_", "SCHEMATHESIS_")):
            del os.environ[name]
    # Any installed package could else change its strategies and its default settings.
    os.environ["HYPOTHESIS_NO_PLUGINS"] = "1"
