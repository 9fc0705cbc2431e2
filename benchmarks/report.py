"""The report: plain data for JSON, and the table made from it."""

import os
import platform
import textwrap
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Bench, Result
from benchmarks.plan import Entry, Row
from benchmarks.verdicts import judge

HEADINGS = ("workload", "each frame", "measured", "ours", "peer", "theirs", "ratio", "target", "")
LEGEND = """\
engine cost: GALLIUM_NOOP=true, so Mesa accepts every call and rasterises nothing. Not a GPU figure.
with pixels: drawn by the GL driver above (pygame-ce draws on the CPU, so it always includes pixels)."""


def describe_row(workload: str, row: Row, results: dict[Entry, Result]) -> dict[str, Any]:
    return {
        "workload": workload,
        "title": row.title,
        "mode": row.mode,
        "verdicts": [asdict(verdict) for verdict in judge(row, results)],
        "entries": {entry.label: asdict(result) for entry, result in results.items()},
    }


def describe_setting(bench: Bench) -> dict[str, str]:
    versions = {"Python": platform.python_version(), "numpy": np.__version__} | bench.versions
    return {
        "hardware": f"{_processor()}, {os.cpu_count()} cores, {platform.system()}",
        "GL driver": "; ".join(sorted(bench.drivers)) or "not reported",
        "versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
        "method": f"median of {bench.repeats}, each of at least {bench.seconds:g} s in a fresh process",
    }


def as_text(report: dict[str, Any]) -> str:
    setting = "\n".join(f"{name}: {value}" for name, value in report["setting"].items())
    return "\n\n".join([_table(report["rows"]), setting, LEGEND, *_problems(report["rows"])])


def _table(rows: list[dict[str, Any]]) -> str:
    lines = [HEADINGS]
    for row in rows:
        lead = row["workload"], row["title"], row["mode"]
        for verdict in row["verdicts"]:
            ours, theirs = (_figure(verdict[whose], verdict["figure"]) for whose in ("ours", "theirs"))
            lines.append(
                (
                    *lead,
                    ours,
                    verdict["peer"],
                    theirs,
                    verdict["reading"],
                    verdict["target"],
                    verdict["status"],
                )
            )
            lead = "", "", ""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return "-"
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits} {unit}"


def _problems(rows: list[dict[str, Any]]) -> list[str]:
    """Each cause once, under the entries that it hit."""
    causes: dict[str, dict[str, None]] = {}
    for row in rows:
        for label, result in row["entries"].items():
            if cause := result["missing"] or result["failure"]:
                state = "missing" if result["missing"] else "failed"
                causes.setdefault(cause, {})[f"{row['workload']}: {label} {state}"] = None
    return ["\n".join([*entries, textwrap.indent(cause, "    ")]) for cause, entries in causes.items()]


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
