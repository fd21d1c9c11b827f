"""Writes docs/steps.md from the steps' own patterns and docstrings."""

import inspect
import re
from collections import defaultdict
from functools import cache
from typing import get_args

from behave.runner_util import load_step_modules
from behave.step_registry import registry

from ledgerline_support.common.figures import Figures
from ledgerline_support.common.layout import SUITE
from ledgerline_support.run.selection import all_scenarios
from steps.language import gherkin, notation, tables

from .markdown import prose, table

FIELD = re.compile(r"\{(\w+)(?::(\w+))?\}")
NUMBERS = {"d": "N", "g": "N"}

EXAMPLE = """\
@G1 @contract
Feature: Small change

  @rule.pay.no-overdraft
  Scenario: Two cents do not pay for three
    Given an account with 2 EUR cents
    When these payments are sent to gateway and ledger
      | kind         | amount_minor | answer                  |
      | "withdrawal" | 3            | 409 insufficient_funds  |
      | "withdrawal" | "3"          | 422 naming amount_minor |
    And these calls are made
      | method | path              | answer | balance_minor |
      | GET    | /api/accounts/$id | 200    | 2             |
    Then each gets its answer
    And the books reconcile
"""

REQUEST_COLUMNS = {
    "a field, such as `kind`": "its value as JSON, which is sent letter for letter; `absent`; or "
    'such as `200 times "x"` or `199 times "x" and "y"`',
    ", ".join(f"`{it}`" for it in tables.HEADERS): "the header's value, written in the same way. "
    '`"chunked"` also splits each character of several bytes',
    "`body`": "the whole body as it is sent, or `empty`",
    "`bytes`": "the size to which the body is padded with spaces",
    "`method`, `path`": "for calls: one or more methods, such as `PUT, DELETE`, and a path with "
    "its query",
    "`times`": "how often the row is sent",
    "`answer`": "such as `201`, `404 not_found` or `422 naming kind and currency`, or several "
    "joined by `or`; `accepted` for the call's own 200 or 201; or `201 as row 1` for the same "
    "data again",
    "a path in the data, such as `seq` or `categories.0.count`": "the value as JSON. For a list, "
    "a number is its length",
    "`request id`": "`kept` or `new`, in `meta` and in the header",
}
CONVERSION_COLUMNS = {
    "`kind`, `answer`": "as above. A 201 must also have the converted amount as `booked_minor`",
    "`amount_minor`": "a number, or the `smallest` or `largest` amount that converts as the next "
    "column says",
    "`converts to`": "`an even cent and` or `an odd cent and`, followed by `a half`, `just under a "
    "half` or `just over a half`; or `a half that binary floating point misses`",
    "`rounded`": "`down`, `up` or `to even`, which is the usual",
    "`funds`": "what a new account holds: `the converted amount` or `a cent less`. Without this "
    "column it holds plenty",
}


@cache
def definitions():
    if not gherkin.DEFINITIONS:
        load_step_modules([str(SUITE / "steps")])
    return list(gherkin.DEFINITIONS)


def written_steps():
    """Each line of the features once, and a line of an outline in its first example."""
    lines = {}
    for scenario in all_scenarios():
        for step in scenario.all_steps:
            lines.setdefault((step.filename, step.line), step)
    return list(lines.values())


@cache
def uses():
    """The lines of the features that each pattern matches."""
    found = {it.pattern: [] for it in definitions()}
    for step in written_steps():
        found[registry.find_step_definition(step).pattern].append(step)
    return found


def summary(function):
    return " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())


def shown(pattern):
    def blank(found):
        name, kind = found.groups()
        return NUMBERS.get(kind) or f"<{kind if kind in gherkin.WORDS else name}>"

    return FIELD.sub(blank, pattern)


def steps_page():
    yield "# Writing a scenario"
    yield prose("""A scenario needs no Python as long as it keeps to the steps on this page. Save
        this as `features/G01_transaction/small_change.feature` in a checkout:""")
    yield f"```gherkin\n{EXAMPLE}```"
    yield prose("""Then run `ledgerline check --scenario 'G1/two-cents-*'`. A scenario's id is its
        goal and its name. Tag it with its goal, and with `@rule.` and the id of each
        [rule](rules.md) that it checks. It has one When, to which `And` steps may be added, and its
        Thens only look. It opens its own accounts, so that it can run alone and in any order. In
        this repository it also needs a mutant, under `tests/mutants/catalogue/`.""")
    yield from notation_section()
    yield "## Steps"
    yield prose("""`N` is a number, and a word in angle brackets is explained [below](#blanks), or
        else is any text. **Spoiler:** the steps about flags hint at what the flags do.""")
    by_module = defaultdict(lambda: defaultdict(list))
    for it in definitions():
        by_module[it.function.__code__.co_filename][it.pattern].append(it)
    for patterns in by_module.values():
        first = next(iter(patterns.values()))[0]
        yield f"### {first.function.__globals__['__doc__'].splitlines()[0].rstrip('.')}"
        rows = [
            [
                ", ".join(sorted(it.keyword.title() for it in same)),
                f"`{shown(pattern)}`",
                summary(same[0].function),
            ]
            for pattern, same in patterns.items()
        ]
        yield table(["", "Step", "What it does"], rows)
    yield "## Blanks"
    yield table(["Blank", "Is"], blanks())
    yield from figures_section()


def blanks():
    """A blank that does not say what it is gets the words that the features put in it."""
    examples = defaultdict(dict)
    for pattern, lines in uses().items():
        kinds = dict(FIELD.findall(pattern))
        for step in lines:
            for it in registry.find_match(step).arguments:
                words = it.original.strip()
                examples[kinds[it.name]][f"`{words}`" if words else "nothing"] = None
    for name, says in sorted(gherkin.WORDS.items()):
        if name in examples:
            yield f"`<{name}>`", says or f"such as {'; '.join(list(examples[name])[:6])}"


def gives_figures(function):
    returned = inspect.signature(function).return_annotation
    kinds = [it for it in (returned, *get_args(returned)) if inspect.isclass(it)]
    return any(issubclass(it, Figures) for it in kinds)


def notation_section():
    yield "## Tables"
    yield prose("""Each row is a request. The columns to the left of `answer` describe it, and those
        to the right describe the data of its answer. An empty cell keeps the usual value, or checks
        nothing.""")
    usual = [
        [name, f"`{tables.USUAL[model]}`".replace("'", '"')]
        for name, model in tables.BODIES.items()
    ]
    yield table(["These", "Are usually"], usual)
    yield "A payment is for the scenario's account, in that account's currency."
    yield table(["Column", "Holds"], REQUEST_COLUMNS.items())
    yield "To the left of `answer`, these names stand for values:"
    yield table(["Name", "Stands for"], [[f"`${it}`", says] for it, says in notation.NAMES.items()])
    endings = ", ".join(f"`{it}`" for it in notation.ENDINGS)
    yield prose(f"""An ending changes the value, as in `$id_in_upper_case`. The endings are
        {endings}. Write `${{id}}` before a letter or digit, and `$$` for a dollar sign.""")
    yield "### Conversions"
    yield "The amounts that show a wrong conversion depend on the rates, so a table describes them."
    yield table(["Column", "Holds"], CONVERSION_COLUMNS.items())


def figures_section():
    yield "## Figures"
    yield prose("""These are the names that the features give to `the <name> is <Bounds>`, after the
        When that leads to them. A name that no step has measured is refused with a list of those
        that were.""")
    judge = next(it for it in uses() if it == "the {name} is {bounds:Bounds}")
    lines = {(it.filename, it.line) for it in uses()[judge]}
    names = defaultdict(dict)
    for scenario in all_scenarios():
        steps = list(scenario.all_steps)
        whens = [registry.find_step_definition(it) for it in steps if it.step_type == "when"]
        measuring = [it.pattern for it in whens if gives_figures(it.func)]
        for step in steps:
            if (step.filename, step.line) in lines and whens:
                name = step.name.removeprefix("the ").rpartition(" is ")[0]
                names[(measuring or [whens[-1].pattern])[-1]][name] = None
    rows = [[f"`{shown(it)}`", "; ".join(found)] for it, found in names.items()]
    yield table(["After", "Names"], rows)
