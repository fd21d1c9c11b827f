import os
import subprocess
from contextlib import ExitStack

import pytest

from ledgerline_contracts import SERVICES
from ledgerline_support.cli.env_file import require_ours, write_env_file
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import hide, safe, shorten
from ledgerline_support.stack.addresses import Addresses
from ledgerline_support.targets.processes.commands import NAMES, read_procfile

CLEAN = "".join(f"{name}: ./run {name} --at http://localhost:1 # x\n" for name in NAMES)
NINE_NAMES = "".join(
    f"{name}=mine\n" for name in Addresses(dict.fromkeys(SERVICES), "", "").environment()
)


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
        (CLEAN.replace("./run fx", "make && docker run --rm fx").encode(), "use --compose FILE"),
        (f"{CLEAN}fx: again".encode(), "line 9: fx is given twice"),
        (b"gateway:\n", "line 1: expected NAME:COMMAND"),
        (b"#" * 2**21, "larger than 1 MiB"),
    ],
    ids=range(7),
)
def test_a_bad_procfile_names_the_cause(tmp_path, content, says):
    with pytest.raises(CannotRun, match=says):
        read(tmp_path, content)


def test_text_from_a_judged_system_is_made_harmless():
    text = "\x1b[2Jat redis://:hunter2@host password=swordfish, s3cret\x00\ud800\nnext"
    assert safe(text, ["s3cret"]) == (
        "\\x1b[2Jat redis://:***@host password=*** ***\\x00\\ud800\nnext"
    )


def test_no_cut_leaves_a_password_to_be_read():
    password = "5f0c1d9e77a04b2c8e6f3a1b9d4c7e20"
    hide([password])
    line = f"the key is {password} and the address redis://:other-secret@host"
    for length in range(len(line)):
        short = shorten(line, length).partition("…")[0]
        assert "5f" not in short and ":ot" not in short
    assert safe(f"{password[:30]}... or ...{password[-9:]}") == "***... or ...***"


def test_an_everyday_word_is_masked_only_where_it_is_a_password():
    prose = "ledgerline check --scenario G9/with-postgres-frozen; postgres exited"
    assert safe(prose, ["postgres"]) == prose
    for place in ("postgres://postgres:{}@db", "POSTGRES_PASSWORD: {}", '{{"password": "{}"}}'):
        assert safe(place.format("postgres"), ["postgres"]) == place.format("***")


def test_further_lines_of_a_procfile_are_left_out(tmp_path):
    (tmp_path / "Procfile").write_text(f"css: tailwind --watch\n{CLEAN}seeds: make seeds")
    commands = read_procfile(tmp_path / "Procfile")
    assert (tuple(commands.own), commands.left_out) == (NAMES, ("css", "seeds"))


def test_a_line_that_runs_the_installed_reference_counts_as_the_reference(tmp_path):
    text = CLEAN.replace("./run fx", ". ./x && exec python3 -m ledgerline_reference fx")
    (tmp_path / "Procfile").write_text(text)
    commands = read_procfile(tmp_path / "Procfile")
    assert list(filter(commands.is_reference, NAMES)) == ["fx"]
    assert "-m ledgerline_instrumented fx" in commands.of("fx", instrumented=True)[-1]
    (tmp_path / "ledgerline_reference").mkdir()
    assert not commands.is_reference("fx")
    assert "-m ledgerline_reference fx" in commands.of("fx", instrumented=True)[-1]


def test_an_env_file_survives_sourcing_and_is_ours_only_while_unedited(tmp_path):
    file, dsn = tmp_path / ".env", "postgresql://a:it's$HOME@b/c?sslmode=disable&x=1;y z"
    with ExitStack() as cleanup:
        write_env_file(file, {"POSTGRES_DSN": dsn}, cleanup)
        written = file.read_text()
        script = ["sh", "-c", '. "$0"; printf %s "$POSTGRES_DSN"', file]
        assert subprocess.check_output(script, text=True) == dsn
    assert list(tmp_path.iterdir()) == []
    file.write_text(written)
    require_ours(file)
    with ExitStack() as cleanup:
        write_env_file(file, {"POSTGRES_DSN": dsn}, cleanup)
        file.write_text(f"{written}MINE=1\n")
    assert file.read_text() == f"{written}MINE=1\n"


@pytest.mark.parametrize(
    "make",
    [lambda it: it.write_text(NINE_NAMES), os.mkfifo, os.mkdir, lambda it: it.symlink_to("gone")],
    ids=["written by hand", "FIFO", "folder", "link"],
)
def test_an_env_file_of_anothers_is_refused_and_untouched(tmp_path, make):
    make(file := tmp_path / ".env")
    before = file.lstat()
    with pytest.raises(CannotRun, match=r"\.env exists and was not written by"):
        require_ours(file)
    assert (file.lstat().st_ino, file.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
