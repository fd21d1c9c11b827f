"""Imported by the process from which each patch's run is forked, so that they share this work."""

from importlib import import_module

from behave.runner_util import load_step_modules
from behave.step_registry import registry

from ledgerline_support.common.layout import SUITE
from ledgerline_support.run.html import templates
from ledgerline_support.targets.processes.target import fork_server

fork_server()
for name in ("cli.check", "run.hooks"):
    import_module(f"ledgerline_support.{name}")
for name in templates().list_templates():
    templates().get_template(name)
# Each run loads the steps itself, but finds their imports done and their patterns compiled.
load_step_modules([str(SUITE / "steps")])
registry.clear()
