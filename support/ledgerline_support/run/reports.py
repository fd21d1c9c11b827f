"""Writes report.json, junit.xml and report.html."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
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
    for name in ("target", "reference_services", "suite_digest", "conformance"):
        ElementTree.SubElement(properties, "property", name=name, value=str(getattr(report, name)))
    suite.extend(_test_case(result) for result in report.scenarios)
    counted = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in counted.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)


def _test_case(result: ScenarioResult) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase", classname=result.goal, name=result.id, time=str(result.seconds)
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


_FILES: dict[str, Callable[[Report], str]] = {
    "report.json": _json,
    "junit.xml": _junit,
    "report.html": _html,
}


def prepare_folder(folder: Path) -> None:
    """Finds out now whether it can be written, and removes reports that could pass for ours."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from None


def write_reports(report: Report, folder: Path) -> None:
    try:
        for name, render in _FILES.items():
            (folder / name).write_text(render(report), encoding="utf-8")
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: Path, error: OSError) -> CannotRun:
    return CannotRun(f"Cannot write reports to {folder}: {error.strerror}.")
