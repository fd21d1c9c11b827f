"""A reader who follows a lesson to the letter passes its first check."""

import os
import re
import shlex

import pytest

from tests.commands import BIN, ROOT, check, run

PAGE = (ROOT / "docs" / "lessons.md").read_text()
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", PAGE, re.DOTALL | re.MULTILINE))


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def follow(lesson, folder):
    for code in blocks(lesson, "python"):
        (folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
    for diff in blocks(lesson, "diff"):
        head, _, hunks = diff.partition("\n")
        file = folder / head.removeprefix("--- ")
        for hunk in hunks.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            old, new = ("".join(it[1:] for it in lines if it[0] != sign) for sign in "+-")
            assert file.read_text().count(old) == 1, (file.name, old)
            file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("name", ["Logs", "Metrics", "Traces"])
def test_the_lesson_passes_its_check(name, tmp_path):
    bank = tmp_path / "bank"
    assert run("export", "source", bank).returncode == 0
    follow(SECTIONS[name], bank)
    command = re.search("^ledgerline check (.*)", SECTIONS[name], re.MULTILINE)[1]
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONSAFEPATH": ""}
    finished = check(tmp_path / "report", *shlex.split(command), cwd=bank, env=path)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert finished.report["signals"] == [name.lower()]
    assert {it["verdict"] for it in finished.report["scenarios"]} == {"pass"}
