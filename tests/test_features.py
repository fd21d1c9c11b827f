"""The features are the specification: each rule is checked, and each scenario says its rule."""

import inspect
import re
import shutil
from collections import Counter

import pytest

from docs.steps_page import EXAMPLE, definitions, summary, uses
from ledgerline_contracts import FLAGS, deadlines
from ledgerline_support.common.rules import FLAG_CLAUSES, PAGES, cited, rule_texts, rules_in
from ledgerline_support.run.selection import all_scenarios, id_of, matches
from tests.commands import ROOT, check
from tests.mutants.catalogue import all_mutants
from tests.mutants.rules_broken import MUTANTS_BY_RULE, rules_broken_by

SCENARIOS = all_scenarios()
CITED = {id_of(it): set(cited(it.effective_tags)) for it in SCENARIOS}
RULES = rule_texts()


def test_each_scenario_cites_rules_that_exist():
    assert {name: rules for name, rules in CITED.items() if not rules or rules - {*RULES}} == {}


def test_each_rule_has_a_scenario_that_catches_a_mutant_which_breaks_it():
    caught, uncited = set(), []
    for mutant in all_mutants():
        catchers = [it for it in CITED if any(matches(one, it) for one in mutant.catchers)]
        for rule in rules_broken_by(mutant):
            if any(rule in CITED[it] for it in catchers):
                caught.add(rule)
            else:
                uncited.append((mutant.name, rule))
    assert uncited == [], "no scenario that catches the mutant cites the rule"
    assert sorted(RULES.keys() - caught) == []


def test_the_table_of_broken_rules_names_mutants_that_exist():
    names = {mutant.name for mutant in all_mutants()}
    assert set(" ".join(MUTANTS_BY_RULE.values()).split()) - names == set()


def test_each_id_in_the_manual_is_read_once_and_has_a_text():
    text = "\n\n".join((ROOT / "docs" / page).read_text() for page in PAGES)
    written = Counter(re.findall("<sub>(.*?)</sub>", text))
    assert written == Counter(dict.fromkeys((rule for rule, _ in rules_in(text)), 1))
    assert [rule for rule, words in RULES.items() if len(words.split()) < 4] == []


def test_a_rule_runs_from_the_last_id_or_the_start_of_its_block():
    page = (
        "Intro.\n\n- One\n  [thing](x.md). <sub>a.b</sub>\n  Two. <sub>a.c</sub> Aside.\n\n"
        "| With | Gets | |\n|---|---|---|\n| this | 404 | <sub>d.e</sub> |\n"
    )
    expected = {"a.b": "One thing.", "a.c": "Two.", "d.e": "With: this. Gets: 404."}
    assert dict(rules_in(page)) == expected


def test_each_clause_of_a_flag_is_in_the_catalogue():
    for flag, clauses in FLAG_CLAUSES.items():
        whole = RULES[f"flag.{FLAGS[flag].name}"]
        assert [words for words in clauses.values() if words not in whole] == []


@pytest.mark.parametrize(
    ("deadline", "rule"),
    {
        "CHECK_TIMEOUT": "outage.check-timeout",
        "CHECK_OUTAGE_ANSWER": "outage.checks",
        "ANSWER": "outage.answer",
        "LOCK_WAIT": "pay.lock-wait",
        "REDIS_WAIT": "outage.redis-wait",
        "CONSUMER_PICKUP": "consumer.pickup",
        "CONSUMERS_CURRENT": "event.current",
        "CHAOS_IN_EFFECT": "chaos.in-effect",
        "CHAOS_INDEX_CHANGE": "chaos.in-effect",
        "RECOVERY": "outage.recovery",
        "START": "health.answer",
        "SEEDING": "seed.command",
    }.items(),
)
def test_a_rule_gives_the_contracts_deadline(deadline, rule):
    seconds = getattr(deadlines, deadline)
    words = f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1000:g} ms"
    assert re.search(rf"\b{words}\b", RULES[rule])


def test_at_most_two_fifths_of_the_steps_are_used_once_and_none_is_unused():
    counts = {pattern: len(lines) for pattern, lines in uses().items()}
    assert [pattern for pattern, count in counts.items() if not count] == []
    assert list(counts.values()).count(1) <= 0.4 * len(counts)


def test_each_step_says_what_it_does():
    assert [it.pattern for it in definitions() if not summary(it.function)] == []


def test_a_scenario_acts_once_and_then_only_looks():
    for scenario in SCENARIOS:
        kinds = "".join(step.step_type[0] for step in scenario.all_steps)
        assert re.fullmatch("g*w*t+", kinds), scenario.name
        assert sum(step.keyword == "When" for step in scenario.steps) <= 1, scenario.name


def test_no_then_injects_a_fault_or_sets_a_flag():
    acting = re.compile(r"faults\.(inflict|restore)|chaos\.(set|put|send)|bank\.(book|pay|send)")
    thens = [it for it in definitions() if it.keyword == "then"]
    assert [it.pattern for it in thens if acting.search(inspect.getsource(it.function))] == []


def test_each_gets_its_answer_stands_only_after_a_table_that_shows_it():
    for scenario in SCENARIOS:
        steps = list(scenario.all_steps)
        shown = any(step.table and "answer" in step.table.headings for step in steps)
        judged = any(step.name == "each gets its answer" for step in steps)
        assert shown == judged, scenario.name


def test_a_scenario_from_the_page_of_steps_runs_with_no_python(tmp_path):
    suite = tmp_path / "checkout"
    for folder in ("contracts", "support", "steps", "docs", "features"):
        shutil.copytree(ROOT / folder, suite / folder)
    shutil.copy(ROOT / "environment.py", suite)
    wrong = EXAMPLE.replace("Two cents", "Three cents").replace("with 2 EUR", "with 3 EUR")
    misspelt = EXAMPLE.replace("Two cents", "No cents").replace("$id ", "$idd")
    for name, text in {"right": EXAMPLE, "wrong": wrong, "misspelt": misspelt}.items():
        (suite / "features" / f"{name}.feature").write_text(text)
    path = {"PYTHONPATH": f"{suite / 'contracts'}:{suite / 'support'}"}
    finished = check(
        tmp_path / "report", "--jobs", "1", "--scenario", "G1/*-cents-do-not-*", cwd=suite, env=path
    )
    assert finished.report, finished.stderr
    results = {it["name"].split()[0]: it for it in finished.report["scenarios"]}
    verdicts = {name: it["verdict"] for name, it in results.items()}
    assert verdicts == {"Two": "pass", "Three": "fail", "No": "inconclusive"}
    assert "409 insufficient_funds" in results["Three"]["diagnosis"]["message"]
    assert "Did you mean '$id'?" in results["No"]["diagnosis"]["message"]
