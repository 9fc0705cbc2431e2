"""Time tandem2d beside its peers. Exits with 1 if a side fails; a missed target is only reported."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks import kernels
from benchmarks.docs import write_docs
from benchmarks.measure import Bench
from benchmarks.plan import Row
from benchmarks.report import as_text, describe_row, describe_setting, merged
from benchmarks.scenarios.art import PICTURES
from benchmarks.workloads import TABLES, against, matches, workloads


def whole_number(text: str) -> int:
    if int(text) < 2:
        raise argparse.ArgumentTypeError("must be 2 or more")
    return int(text)


def picture(text: str) -> str:
    if text in PICTURES:
        return text
    try:
        Image.open(text).close()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"neither one of {', '.join(PICTURES)} nor an image file: {error}") from None
    return str(Path(text).resolve())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="NAME",
        help=f"a table ({', '.join(TABLES)}), a workload, or table.workload. All by default: {', '.join(workloads())}",
    )
    parser.add_argument("--against", metavar="COMMIT", help="time each row beside that tandem2d, in place of its peers")
    inputs = parser.add_argument_group("other inputs, for the real frames that are not whole programs")
    inputs.add_argument("--count", type=whole_number, help="of sprites, dots or lines")
    inputs.add_argument("--sprite-size", type=whole_number, help="a sprite's side, a dot's diameter, a line's length")
    inputs.add_argument("--picture", type=picture, help=f"the sprite: {', '.join(PICTURES)}, or an image file")
    files = parser.add_mutually_exclusive_group()
    files.add_argument(
        "--json", nargs="?", const="-", metavar="FILE", help="write JSON to FILE, or in place of the table"
    )
    files.add_argument("--merge", metavar="FILE", help="replace these workloads in the JSON of an earlier run")
    files.add_argument("--docs", metavar="FILE", help="run nothing: put this JSON's figures into docs/performance.md")
    effort = parser.add_mutually_exclusive_group()
    effort.add_argument("--quick", action="store_true", help="one short repeat, for rough figures")
    effort.add_argument("--thorough", action="store_true", help="repeat every figure, not only those near a target")
    arguments = parser.parse_args()
    changes = {name: value for name in ("count", "sprite_size", "picture") if (value := getattr(arguments, name))}
    known = workloads(**changes)
    if unknown := [word for word in arguments.workloads if not any(matches(word, name) for name in known)]:
        which = "that takes other inputs is " if changes else ""
        parser.error(f"no workload {which}named {', '.join(unknown)}; choose from {', '.join(known)}")
    if (changes or arguments.against) and (arguments.merge or arguments.docs):
        parser.error("--merge and --docs are for the listed inputs and peers only")
    arguments.chosen = {
        name: [against(arguments.against, row) for row in rows] if arguments.against else rows
        for name, rows in known.items()
        if any(matches(word, name) for word in arguments.workloads or TABLES)
    }
    if any(matches(arguments.json, name) for name in known):
        parser.error(f"--json took {arguments.json!r} for its FILE; name workloads before it")
    if arguments.json and not Path(arguments.json).parent.is_dir():
        parser.error(f"there is no folder for {arguments.json}")
    if arguments.docs and arguments.workloads:
        parser.error("--docs runs no workloads; use --merge first")
    arguments.earlier = None
    if path := arguments.merge or arguments.docs:
        try:
            arguments.earlier = json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {path}: {error}")
        if not isinstance(arguments.earlier, dict) or arguments.earlier.keys() != {"setting", "rows"}:
            parser.error(f"{path} was not written by --json")
        if not all("table" in row for row in arguments.earlier["rows"]):
            parser.error(f"{path} is from other benchmarks, whose rows were in no tables; run them again")
    return arguments


def run(bench: Bench, chosen: dict[str, list[Row]]) -> Iterator[dict[str, Any]]:
    """The report so far, after each workload."""
    start = time.perf_counter()
    bench.check([row for name in chosen for row in chosen[name]])
    print(f"checking the pictures took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    rows = []
    for number, name in enumerate(chosen, 1):
        began = time.perf_counter()
        print(f"[{number}/{len(chosen)}] {name}", file=sys.stderr)
        bench.time_together(chosen[name])
        # Without engine cost, two rows may come to the same.
        for (title, mode), row in {(row.title, bench.mode_of(row)): row for row in chosen[name]}.items():
            print(f" {title} ({mode})", file=sys.stderr)
            rows.append(describe_row(name, row, bench.measure(row)))
        now = time.perf_counter()
        print(f"{name} took {now - began:.0f} s, {now - start:.0f} s in all", file=sys.stderr)
        yield {"setting": describe_setting(bench), "rows": rows}


def main() -> int:
    arguments = parse_arguments()
    if arguments.docs:
        write_docs(arguments.earlier)
        return 0
    kernels.compile_all()
    path = arguments.merge or arguments.json
    bench = Bench(1, seconds=0.2) if arguments.quick else Bench(3, seconds=0.4, always_repeat=arguments.thorough)
    with closing(bench):
        for report in run(bench, arguments.chosen):
            if path not in (None, "-"):
                whole = merged(arguments.earlier, report, list(workloads())) if arguments.merge else report
                Path(path).write_text(json.dumps(whole, indent=2) + "\n")
    print(json.dumps(report, indent=2) if path == "-" else as_text(report))
    return int(any(verdict["status"] == "failed" for row in report["rows"] for verdict in row["verdicts"]))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
