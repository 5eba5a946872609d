"""A study's report and tables."""

from pathlib import Path

from actioncap.ergonomics.findings import Findings
from actioncap.export.study.report import to_report
from actioncap.export.study.tables import action_rows, people_rows, write_table
from actioncap.files import replacing


def write_study(findings: Findings, folder: Path) -> list[Path]:
    """Write report.html, people.csv and actions.csv, and give them in that order."""
    people = write_table(folder / "people.csv", people_rows(findings))
    actions = write_table(folder / "actions.csv", action_rows(findings))
    with replacing(report := folder / "report.html") as scratch:
        scratch.write_bytes(to_report(findings))
    return [report, people, actions]
