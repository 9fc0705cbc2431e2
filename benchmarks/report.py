"""The report: plain data for JSON, and the table made from it."""

import platform
import textwrap
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Bench
from benchmarks.plan import Entry, Row, usable_cores
from benchmarks.verdicts import Result, judge
from benchmarks.workloads import TABLES

HEADINGS = ("workload", "what", "measured", "ours", "peer", "theirs", "ratio", "target", "")
LEGEND = """\
in a window, headless: default settings and every pixel drawn. In brackets is the back end that tandem2d chose.
GL, CPU: that back end, with every pixel drawn.
engine cost: the GL back end under GALLIUM_NOOP=true, so Mesa takes every call and draws nothing. Not a GPU figure."""


def describe_row(full_name: str, row: Row, results: dict[Entry, Result]) -> dict[str, Any]:
    table, workload = full_name.split(".")
    mine = results[row.ours]
    return {
        "table": table,
        "workload": workload,
        "title": row.title,
        "mode": mine.mode,
        # Unless the mode has said so.
        "backend": "" if mine.backend == mine.mode.backend else mine.backend,
        "verdicts": [asdict(verdict) for verdict in judge(row, results)],
        "entries": {entry.label: asdict(result) for entry, result in results.items()},
    }


def describe_setting(bench: Bench) -> dict[str, Any]:
    repeats = "" if bench.repeats == 1 else f"; the median of {bench.repeats}"
    if repeats and not bench.always_repeat:
        repeats += " for a ratio near its target"
    return {
        "hardware": f"{_processor()}, {usable_cores()} cores, {platform.system()}",
        "drivers": bench.drivers,
        "versions": {"Python": platform.python_version(), "numpy": np.__version__} | bench.versions,
        "method": f"spans of at least {bench.seconds:g} s, or half that in a shared process{repeats}",
        "has_engine_cost": bench.has_engine_cost,
    }


def merged(earlier: dict[str, Any], later: dict[str, Any], order: list[str]) -> dict[str, Any]:
    """`earlier`, with the workloads that `later` ran in place of its own."""
    setting = dict(earlier["setting"])
    for name in ("drivers", "versions"):
        setting[name] = setting[name] | later["setting"][name]
    if later["setting"]["hardware"] != setting["hardware"]:
        raise SystemExit(f"cannot merge: the earlier run was on other hardware, {setting['hardware']}")
    if later["setting"]["method"] not in setting["method"]:
        setting["method"] += f" (some rows: {later['setting']['method']})"
    sources = dict.fromkeys(order, earlier) | {_full_name(row): later for row in later["rows"]}
    rows = [row for name, report in sources.items() for row in report["rows"] if _full_name(row) == name]
    return {"setting": setting, "rows": rows}


def _full_name(row: dict[str, Any]) -> str:
    return f"{row['table']}.{row['workload']}"


def describe_machine(setting: dict[str, Any]) -> dict[str, str]:
    users: dict[str, list[str]] = {}
    for library, driver in setting["drivers"].items():
        users.setdefault(driver, []).append(library)
    lines = {
        "Hardware": setting["hardware"],
        "GL driver": "; ".join(f"{driver} for {', '.join(names)}" for driver, names in users.items()) or "none used",
        "Versions": ", ".join(f"{name} {version}" for name, version in setting["versions"].items()),
        "Method": setting["method"],
    }
    if not setting["has_engine_cost"]:
        lines["No engine cost"] = "this driver ignores GALLIUM_NOOP, so every row is measured with pixels"
    if len({driver.split()[0] for driver in users if driver}) > 1:
        lines["Beware"] = "the libraries did not all get the same driver, so not every ratio is like for like"
    return lines


def as_text(report: dict[str, Any]) -> str:
    tables = []
    for title, rows in by_table(report["rows"]).items():
        lines = table_lines(rows)
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        tables.append("\n".join([title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)]))
    machine = "\n".join(f"{name}: {value}" for name, value in describe_machine(report["setting"]).items())
    return "\n\n".join([*tables, machine, LEGEND, *problems(report["rows"])])


def by_table(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """The rows under each table's title."""
    return {title: part for name, title in TABLES.items() if (part := [row for row in rows if row["table"] == name])}


def table_lines(rows: list[dict[str, Any]]) -> list[tuple[str, ...]]:
    lines = [HEADINGS]
    for row in rows:
        lead = row["workload"], row["title"], row["mode"] + (f" ({row['backend']})" if row["backend"] else "")
        for verdict in row["verdicts"]:
            ours, theirs = (_figure(verdict[whose], verdict["figure"]) for whose in ("ours", "theirs"))
            lines.append(
                (*lead, ours, verdict["peer"], theirs, *(verdict[key] for key in ("reading", "target", "status")))
            )
            lead = "", "", ""
    return lines


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits} {unit.replace('_', ' ')}"


def problems(rows: list[dict[str, Any]]) -> list[str]:
    """Each cause once, under the entries that it hit."""
    causes: dict[str, dict[str, None]] = {}
    for row in rows:
        for label, result in row["entries"].items():
            if cause := result["missing"] or result["failure"]:
                state = "missing" if result["missing"] else "failed"
                causes.setdefault(cause, {})[f"{_full_name(row)}: {label} {state}"] = None
    return ["\n".join([*entries, textwrap.indent(cause, "    ")]) for cause, entries in causes.items()]


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
