import pytest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import safe
from ledgerline_support.targets.processes.commands import NAMES, read_procfile

CLEAN = "".join(f"{name}: ./run {name} --at http://localhost:1 # x\n" for name in NAMES)


def read(tmp_path, content):
    (tmp_path / "Procfile").write_bytes(content)
    return read_procfile(tmp_path / "Procfile").own


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"\ufeff{CLEAN}",
        f"\ufeff# my stack\r\n\r\n{CLEAN}\n\n  # the end",
        CLEAN.replace("\n", " \t\n\n  "),
        CLEAN.replace("risk: ", "Risk :\t"),
        CLEAN.rstrip(),
    ],
)
def test_a_procfile_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved.encode()) == read(tmp_path, CLEAN.encode())


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("risk:", "riks:").encode(), "line 3: Unknown service 'riks'"),
        (CLEAN.replace("seed:", "# seed:").encode(), "no line for seed"),
        (f"{CLEAN}fx: again".encode(), "line 9: fx is given twice"),
        (b"gateway:\n", "line 1: expected NAME:COMMAND"),
        (b"#" * 2**21, "larger than 1 MiB"),
    ],
    ids=range(6),
)
def test_a_bad_procfile_names_the_cause(tmp_path, content, says):
    with pytest.raises(CannotRun, match=says):
        read(tmp_path, content)


def test_text_from_a_judged_system_is_made_harmless():
    text = "\x1b[2Jat redis://:hunter2@host password=swordfish, s3cret\x00\ud800\nnext"
    assert safe(text, ["s3cret"]) == (
        "\\x1b[2Jat redis://:***@host password=*** ***\\x00\\ud800\nnext"
    )
