"""Generated requests depend on the seed alone, and a failure shows the smallest one."""

import importlib
import json
import re
from uuid import uuid4

import hypothesis
from hypothesis import strategies as st
from schemathesis import GenerationMode

from ledgerline_contracts import operations
from ledgerline_contracts.fields import UUID_PATTERN
from ledgerline_support.client.http import REFUSED, Exchange
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.generation import no_harvested_constants, quiet_settings
from ledgerline_support.goals.transaction.fuzzing import Finding
from ledgerline_support.traffic.generated.fitting import fit
from ledgerline_support.traffic.generated.search import Batch
from tests.commands import check
from tests.mutants.catalogue import all_mutants

# Each would hide a service that crashes on a name beyond Latin-1.
ASCII_ONLY = '[generation]\ncodec = "ascii"\n[checks.not_a_server_error]\nenabled = false\n'
HOOKS = """
import json, schemathesis
@schemathesis.hook
def filter_case(context, case):
    return json.dumps(case.body, ensure_ascii=False, default=repr).isascii()
"""


def test_a_crash_is_found_and_shrunk_whatever_the_users_own_tests_configure(tmp_path):
    [mutant] = [it for it in all_mutants() if it.name == "names-taken-for-latin-1"]
    procfile = mutant.write(tmp_path / "stack")
    above, folder = tmp_path / "project", tmp_path / "project" / "service"
    folder.mkdir(parents=True)
    for place in (above, folder):
        (place / "schemathesis.toml").write_text(ASCII_ONLY)
    (folder / "hooks.py").write_text(HOOKS)
    files = set(above.rglob("*"))
    env = {
        "SCHEMATHESIS_HOOKS": str(folder / "hooks.py"),
        "HYPOTHESIS_STORAGE_DIRECTORY": "storage",
        "HYPOTHESIS_INTERNAL_COVERAGE": "true",
        "HYPOTHESIS_EXPERIMENTAL_OBSERVABILITY": "1",
        "CI": "true",
    }
    words = ["--procfile", procfile, "--scenario", "G1/generated-requests-*"]

    finished = check(tmp_path / "report", *words, cwd=folder, env=env)

    assert finished.returncode == 1, finished.stdout + finished.stderr
    assert "(not_a_server_error)" in finished.stdout
    assert re.search(r'"merchant_name":\s+"(\\u\w{4}){1,2}"', finished.stdout), finished.stdout
    assert re.search(r'"amount_minor":\s+1\b', finished.stdout)
    assert set(above.rglob("*")) == files


def test_the_request_that_brought_a_service_down_is_not_shrunk_away():
    def failed(body, problem):
        return Failure("an answer", problem), Exchange("POST", "/", {}, body, problem=problem)

    first = failed(b"the fatal one", "the connection was reset")
    finding = Finding(*first)

    assert not finding.recurs(*failed(b"x", REFUSED))
    assert finding.recurs(*failed(b"a longer fatal one", "the connection was reset"))
    assert finding.failure is first[0]


def test_no_payment_has_a_whole_float_or_an_account_that_might_be_a_seeded_one():
    ours, bodies = str(uuid4()), []

    def collect(case, known):
        body = fit(case, operations.PAY, ours, known)["body"]
        if isinstance(case.body, dict):
            bodies.append(json.loads(body))
        return False

    for mode in GenerationMode:
        Batch(operations.PAY, mode, 60, seed=1).search(collect)

    ids = {str(body.get("account_id")) for body in bodies}
    assert {it for it in ids if re.fullmatch(UUID_PATTERN, it)} == {ours}
    values = [value for body in bodies for value in body.values()]
    assert not [it for it in values if isinstance(it, float) and it.is_integer()]


def test_constants_in_loaded_modules_do_not_change_the_examples(tmp_path, monkeypatch):
    """This rests on private names of Hypothesis, which is why its version is pinned."""

    def examples():
        drawn = []

        @hypothesis.seed(1)
        @quiet_settings(200, hypothesis.Phase.generate)
        @hypothesis.given(st.text())
        def collect(text):
            drawn.append(text)

        collect()
        return drawn

    with no_harvested_constants():
        before = examples()
    (tmp_path / "planted.py").write_text(f"WORDS = {[f'planted {n}' for n in range(500)]}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("planted")

    assert examples() != before
    with no_harvested_constants():
        assert examples() == before
