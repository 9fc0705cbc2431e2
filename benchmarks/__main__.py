"""Time tandem2d beside its peers. Exits with 1 if a side fails; a missed target is only reported."""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.measure import Bench
from benchmarks.report import as_text, describe_row, describe_setting
from benchmarks.workloads import WORKLOADS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    names = ", ".join(WORKLOADS)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"all by default: {names}")
    parser.add_argument(
        "--json", nargs="?", const="-", metavar="FILE", help="write JSON to FILE, or in place of the table"
    )
    parser.add_argument("--quick", action="store_true", help="one short repeat, for rough figures")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.workloads if name not in WORKLOADS]:
        parser.error(f"no workload named {', '.join(unknown)}; choose from {names}")
    if arguments.json in WORKLOADS:
        parser.error(f"--json took {arguments.json!r} for its FILE; name workloads before it")
    if arguments.json and not Path(arguments.json).parent.is_dir():
        parser.error(f"there is no folder for {arguments.json}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    plan = [(name, row) for name in dict.fromkeys(arguments.workloads or WORKLOADS) for row in WORKLOADS[name]]
    rows = []
    with closing(Bench(repeats=1, seconds=0.2) if arguments.quick else Bench(repeats=3, seconds=0.4)) as bench:
        for number, (name, row) in enumerate(plan, 1):
            print(f"[{number}/{len(plan)}] {name}: {row.title} ({row.mode})", file=sys.stderr)
            rows.append(describe_row(name, row, bench.measure(row)))
    report = {"setting": describe_setting(bench), "rows": rows}
    as_json = json.dumps(report, indent=2)
    print(as_json if arguments.json == "-" else as_text(report))
    if arguments.json not in (None, "-"):
        Path(arguments.json).write_text(as_json + "\n")
    return int(any(verdict["status"] == "failed" for row in rows for verdict in row["verdicts"]))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
