"""Hypothesis, made repeatable and quiet. Importing this takes a quarter of a second."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from platformdirs import user_cache_path

# Its table of Unicode characters takes a second to build, and does not belong in the user's folder.
set_hypothesis_home_dir(user_cache_path("ledgerline") / "hypothesis")


def quiet_settings(examples: int, *phases: hypothesis.Phase) -> hypothesis.settings:
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=phases,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )


@contextmanager
def no_harvested_constants() -> Iterator[None]:
    """Hypothesis mixes in constants from whatever modules are loaded, and has no switch for it.

    A seed would then mean other examples after other scenarios. These names are private, so
    pyproject.toml pins the version.
    """
    with patch.multiple(providers, _get_local_constants=Constants, CONSTANTS_CACHE={}):
        yield
