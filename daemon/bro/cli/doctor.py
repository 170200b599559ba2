"""`bro doctor`."""

from dataclasses import asdict

import typer

from bro.admin.findings import Finding
from bro.client import choose_owner
from bro.paths import Paths
from bro.terminal import AsJson, owner_name, report

_MARKS = {"ok": "✓", "warning": "!", "failure": "✗"}


def doctor(as_json: AsJson = False) -> None:
    """Check the key, clock, relays and services, and say how to mend each. Exits 1 on a failure."""
    from bro.admin.doctor import examine

    paths = Paths.find()
    findings = examine(paths, choose_owner(paths, owner_name()))
    report(
        [asdict(finding) for finding in findings],
        as_json,
        lambda _: "\n".join(map(_line, findings)),
    )
    raise typer.Exit(int(any(finding.result == "failure" for finding in findings)))


def _line(finding: Finding) -> str:
    remedy = f"\n    → {finding.remedy}" if finding.remedy else ""
    return f"{_MARKS[finding.result]} {finding.check}: {finding.detail}{remedy}"
