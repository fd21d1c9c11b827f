from importlib import import_module
from pkgutil import iter_modules


def all_mutants():
    modules = [import_module(f".{found.name}", __name__) for found in iter_modules(__path__)]
    return [mutant for module in modules for mutant in getattr(module, "MUTANTS", [])]
