"""Writes report.json, junit.xml and report.html."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ledgerline_support.common.errors import CannotRun

from .results import Report, ScenarioResult


def _json(report: Report) -> str:
    return json.dumps(asdict(report), indent=1)


def _html(report: Report) -> str:
    from .html import render

    return render(report)


def _junit(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="Ledgerline")
    suite = ElementTree.SubElement(root, "testsuite", name="Ledgerline", time=str(report.seconds))
    properties = ElementTree.SubElement(suite, "properties")
    for name in ("target", "reference_services", "suite_digest", "conformance", "signals"):
        ElementTree.SubElement(properties, "property", name=name, value=str(getattr(report, name)))
    runs: Counter[str] = Counter()
    for result in report.scenarios:
        runs[result.id] += 1
        # GitLab keeps only the first test case of a name.
        again = f" (run {runs[result.id]})" if runs[result.id] > 1 else ""
        suite.append(_test_case(result, result.id + again))
    counted = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in counted.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)


def _test_case(result: ScenarioResult, name: str) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase", classname=result.goal, name=name, time=str(result.seconds)
    )
    if result.diagnosis:
        tags = {"fail": "failure", "inconclusive": "error", "skipped": "skipped"}
        tag = "skipped" if result.known else tags[result.verdict]
        verdict = "known failure" if result.known else result.verdict
        headline = result.diagnosis.message.partition("\n")[0]
        detail = ElementTree.SubElement(case, tag, message=f"{verdict}: {headline}")
        detail.text = str(result.diagnosis)
    if result.evidence:
        ElementTree.SubElement(case, "system-out").text = "\n".join(result.evidence)
    return case


class _File(NamedTuple):
    render: Callable[[Report], str]
    # Found near the start of every such file that the suite has ever written.
    mark: bytes


_FILES = {
    "report.json": _File(_json, b'{\n "format": 1,\n "target": '),
    "junit.xml": _File(_junit, b'<testsuites name="Ledgerline"'),
    "report.html": _File(_html, b"<title>Ledgerline conformance"),
}


def clear_folder(folder: Path) -> None:
    """Removes the suite's earlier reports, and finds out now whether new ones can be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for name in _FILES:
            if _is_ours(folder / name):
                (folder / name).unlink()
    except OSError as error:
        raise _unwritable(folder, error) from None
    if others := [str(folder / name) for name in _FILES if os.path.lexists(folder / name)]:
        raise CannotRun(
            f"The suite did not write {' or '.join(others)}, and will not replace what it did not "
            "write. Give --report a folder of its own."
        )


def write_reports(report: Report, folder: Path) -> None:
    clear_folder(folder)
    try:
        for name, file in _FILES.items():
            # Written aside first, so that a full disk leaves no stump without its mark.
            with tempfile.TemporaryDirectory(dir=folder) as aside:
                Path(aside, name).write_text(file.render(report), encoding="utf-8")
                Path(aside, name).replace(folder / name)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _FILES[path.name].mark in file.read(1024).replace(b"\r\n", b"\n")


def _unwritable(folder: Path, error: OSError) -> CannotRun:
    return CannotRun(f"Cannot write reports to {folder}: {error.strerror}.")
