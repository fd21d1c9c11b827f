"""The mutants that cosmic-ray makes of the seven services, and random samples of them."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

from ledgerline_support.common.layout import package_folder

# What the services run of the contract library.
_CONTRACTS = ("chaos", "envelope", "fields", "internal", "money", "operations", "public")
# No mutant may be pointed at another address. The seed and the command line are no services.
_LEFT_OUT = re.compile(r"seed/|launch\.py|__main__\.py|common/settings\.py")
_ADDRESS = re.compile(r"settings\.(url|port|HOST)")
# A `+` has eleven replacements, which would crowd out the places that have one.
_MOST_AT_ONE_PLACE = 3


@dataclass(frozen=True)
class Change:
    """Puts `new` in the place of the lines from `start` up to `end`, counted from 0."""

    # Without line numbers, so that it outlasts edits elsewhere in the file.
    key: str
    file: str
    start: int
    end: int
    new: str


def sources():
    reference, contracts = map(package_folder, ("ledgerline_reference", "ledgerline_contracts"))
    files = {str(it.relative_to(reference)): it for it in sorted(reference.rglob("*.py"))}
    files |= {f"contracts/{name}.py": contracts / f"{name}.py" for name in _CONTRACTS}
    return {name: path.read_text() for name, path in files.items() if not _LEFT_OUT.match(name)}


def population():
    return [change for file, text in sources().items() for change in _changes(file, text)]


def draw(keys, seed):
    """In a random order, in which a key's rank does not depend on the other keys."""
    return sorted(keys, key=lambda key: _lot(f"{seed} {key}"))


def _lot(text):
    return hashlib.sha256(text.encode()).digest()


def _changes(file, text):
    lines, seen = text.splitlines(keepends=True), Counter()
    for (node, _), options in sorted(_places(text).items(), key=lambda it: it[0][1]):
        line = lines[node.start_pos[0] - 1].strip()
        if _in_annotation(node) or _ADDRESS.search(line):
            continue
        options.sort(key=lambda it: _lot(f"{line} {type(it[0]).__name__}"))
        for operator, occurrence in options[:_MOST_AT_ONE_PLACE]:
            mutated = mutate_code(text, operator, occurrence).splitlines(keepends=True)
            blocks = SequenceMatcher(None, lines, mutated, autojunk=False).get_opcodes()
            for _, start, end, first, last in (it for it in blocks if it[0] != "equal"):
                old, new = "".join(lines[start:end]), "".join(mutated[first:last])
                key = " ".join(f"{file} {_definition(node)}: {old} => {new}".split())
                seen[key] += 1
                yield Change(key + f" #{seen[key]}" * (seen[key] > 1), file, start, end, new)


def _places(text):
    provider, nodes, places = OperatorProvider(), list(ast_nodes(get_ast(text))), defaultdict(list)
    for kind in (provider[name] for name in provider if not provider[name].arguments()):
        operator = kind()
        found = [(node, span) for node in nodes for span in operator.mutation_positions(node)]
        for occurrence, place in enumerate(found):
            places[place].append((operator, occurrence))
    return places


def _in_annotation(node):
    while parent := node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign")):
            return True
        node = parent
    return False


def _definition(node):
    definition = node.search_ancestor("funcdef", "classdef")
    return definition.name.value if definition else "module"
