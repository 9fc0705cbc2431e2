"""Put a report's table and chart into docs/performance.md."""

from pathlib import Path
from typing import Any

from benchmarks.chart import draw_chart
from benchmarks.report import by_table, describe_machine, problems, table_lines
from benchmarks.revisions import ROOT

#: The others are in the benchmark's output only.
PUBLISHED = ("real", "cores", "gl", "engine")
PAGE = ROOT / "docs" / "performance.md"
CHART = "images/performance.svg"
BEGIN, END = "<!-- begin: written by python -m benchmarks --docs -->", "<!-- end -->"


def write_docs(report: dict[str, Any], page: Path = PAGE) -> None:
    write_between(page, BEGIN, _sections(report))
    chart = page.parent / CHART
    chart.parent.mkdir(exist_ok=True)
    chart.write_text(draw_chart([row for row in report["rows"] if row["table"] == "real"]), "utf-8")


def write_between(page: Path, first_line: str, sections: list[str]) -> None:
    """Replace what lies between that line and the next END."""
    before, begin, rest = page.read_text("utf-8").partition(first_line)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{page} needs a line {first_line} and, after it, a line {END}")
    page.write_text("\n\n".join([before + begin, *sections, end + after]), "utf-8")


def _sections(report: dict[str, Any]) -> list[str]:
    rows = [row for row in report["rows"] if row["table"] in PUBLISHED]
    sections = [f"![How many times as fast as each peer tandem2d draws real frames]({CHART})"]
    for title, part in by_table(rows).items():
        headings, *lines = table_lines(part)
        table = "\n".join(f"| {' | '.join(line)} |" for line in (headings, ["---"] * len(headings), *lines))
        sections += [f"### {title}", table]
    sections += [
        "### The run",
        "\n".join(f"- **{name}:** {value}" for name, value in describe_machine(report["setting"]).items()),
        *(f"```text\n{problem}\n```" for problem in problems(rows)),
    ]
    return sections
