"""Time each public operation at three sizes, as engine cost, with logic and rendering apart. Needs Linux and Mesa."""

import argparse
import json
import os
import sys

from benchmarks import item_costs
from benchmarks.docs import write_between
from benchmarks.operations import batches, composites, features, queries, resources, shapes, sprites
from benchmarks.operations.table import as_markdown, describe
from benchmarks.operations.timing import Cost, costs
from benchmarks.revisions import ROOT

FIXTURES = (
    sprites.Sprites,
    sprites.Lives,
    sprites.Chain,
    batches.Batch,
    batches.SpreadBatch,
    resources.Files,
    resources.Clips,
    resources.Targets,
    composites.Composites,
    composites.Lights,
    shapes.Shapes,
    shapes.Cells,
    features.Styles,
    features.Making,
    features.Calls,
    queries.Queries,
    queries.Tiles,
)
PAGE = ROOT / "docs" / "operation-costs.md"
TITLES = {name: title for fixture in FIXTURES for name, title in fixture.operations().items()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.operations", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(TITLES)}")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--quick", action="store_true", help="leave out the largest size")
    parser.add_argument("--docs", action="store_true", help=f"put these figures and item_costs' into {PAGE.name}")
    arguments = parser.parse_args()
    if arguments.docs and (arguments.names or arguments.quick):
        parser.error("--docs times every operation at every size")
    if unknown := [name for name in arguments.names if name not in TITLES]:
        parser.error(f"no operation named {', '.join(unknown)}; choose from {', '.join(TITLES)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    os.environ.update(GALLIUM_NOOP="true", TANDEM2D_BACKEND="gl")
    os.environ.pop("TANDEM2D_CONNECT", None)
    everyday = list(item_costs.table_lines()) if arguments.docs else []
    found: dict[str, list[Cost]] = {name: [] for name in TITLES if name in (arguments.names or TITLES)}
    # Small sizes go first, so that none of them runs on tables that a million nodes have stretched.
    for rank in range(2 if arguments.quick else 3):
        for fixture in FIXTURES:
            if names := [name for name in fixture.operations() if name in found]:
                for name, cost in costs(fixture, fixture.sizes[rank], names):
                    print(f"{name}, {cost.items:,}: {cost.logic_ms:.3g} / {cost.render_ms:.3g} ms", file=sys.stderr)
                    found[name].append(cost)
    rows = [describe(name, TITLES[name], each) for name, each in found.items()]
    if arguments.docs:
        write_between(PAGE, "<!-- begin: operations -->", [as_markdown(rows)])
        write_between(PAGE, "<!-- begin: everyday work -->", ["\n".join(everyday)])
    print(json.dumps(rows, indent=2) if arguments.json else as_markdown(rows))


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
