"""A whole run survives a stack that is broken through and through."""

from tests.mutants.catalogue.places import PAYMENTS
from tests.mutants.mutant import Mutant, before


def messages(finished):
    assert finished.returncode == 1
    return [it["diagnosis"]["message"] for it in finished.report["scenarios"] if it["diagnosis"]]


def test_a_hanging_stack_costs_one_full_wait_and_not_one_for_each_scenario(judge):
    hang = before("sanctions.py", "name = screening_form(asked", "await asyncio.sleep(600)")
    found = messages(judge(Mutant("hangs", "", hang), "--scenario=G1/*key*", "--jobs=1"))
    assert len(found) > 6
    assert all("504 dependency_timeout" in it for it in found)
    assert all("earlier scenario" in it for it in found[2:])


def test_a_service_that_keeps_dying_is_named_and_then_given_up(judge):
    crash = before("risk.py", "flags = self._chaos.flags", "print('\\x1b[2Jbye'); os._exit(7)")
    finished = judge(Mutant("dies", "", crash), "--scenario=G1/*key*", "--jobs=1")
    found = messages(finished)
    assert len(found) > 6
    assert all("risk exited with 7" in it and "earlier scenario" in it for it in found[2:])
    assert "\\x1b[2Jbye" in finished.stdout and "\x1b" not in finished.stdout


def test_endless_logs_fail_by_name(judge):
    flood = before(
        PAYMENTS,
        "if await self._is_listed(",
        "for _ in range(600):\n    os.write(1, b'x' * 65536)",
    )
    [message] = messages(judge(Mutant("floods", "", flood), "--scenario=G1/the-request-id-is-*"))
    assert "gateway logs less than 16 MiB" in message
