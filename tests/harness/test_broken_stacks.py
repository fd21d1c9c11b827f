"""A whole run survives a stack that is broken through and through."""

from tests.mutants.catalogue.places import PAYMENTS
from tests.mutants.mutant import Mutant, before
from tests.mutants.verdict import judge


def messages(finished):
    assert finished.returncode == 1
    return [it["diagnosis"]["message"] for it in finished.report["scenarios"] if it["diagnosis"]]


def test_a_service_that_keeps_dying_is_named_and_then_given_up():
    crash = before("risk.py", "flags = self._chaos.flags", "print('\\x1b[2Jbye'); os._exit(7)")
    finished = judge(Mutant("dies", "", crash), "--scenario=G1/*key*")
    found = messages(finished)
    assert len(found) > 6
    assert all("risk exited with 7" in it and "earlier scenario" in it for it in found[4:])
    assert "\\x1b[2Jbye" in finished.stdout and "\x1b" not in finished.stdout


def test_endless_logs_fail_by_name():
    flood = before(
        PAYMENTS,
        "if await self._is_listed(",
        "for _ in range(600):\n    os.write(1, b'x' * 65536)",
    )
    [message] = messages(judge(Mutant("floods", "", flood), "--scenario=G1/the-request-id-is-*"))
    assert "gateway logs less than 16 MiB" in message
