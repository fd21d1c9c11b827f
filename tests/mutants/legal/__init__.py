"""Stacks that differ from the reference and keep the rules. Each must pass."""

from importlib import import_module
from pkgutil import iter_modules


def all_variations():
    modules = [import_module(f".{found.name}", __name__) for found in iter_modules(__path__)]
    return [variation for module in modules for variation in module.VARIATIONS]
