"""Every workload, its peers and its targets, in tables. A workload's full name is "table.workload".

To add one: a scenario, a side for each library, and a row in a table's module.
"""

from dataclasses import replace

from benchmarks.libraries import older_tandem2d
from benchmarks.plan import Row, Versus
from benchmarks.workloads import engine, gl, more, real

#: In the order of the report.
TABLES = {
    "real": "Real frames",
    "cores": "The CPU back end on fewer cores",
    "gl": "GL, with pixels, in a window",
    "engine": "Engine cost (the driver draws nothing; not a GPU figure)",
    "more": "More workloads",
}
#: "No slower", with room for the noise between two runs of the same code.
NO_SLOWER = 1.05


def workloads(**changes: object) -> dict[str, list[Row]]:
    """All of them or, given changes to their scenarios, those that can be changed."""
    tables = {"real": real.frames(**changes), "cores": real.cores(**changes)}
    if not changes:
        tables["real"] |= real.HEATMAP | real.LIGHTS | real.WIDGETS | real.ENVIRONMENTS | real.PROGRAMS
        tables |= {"gl": gl.WORKLOADS, "engine": engine.WORKLOADS, "more": more.WORKLOADS}
    return {f"{table}.{name}": rows for table, named in tables.items() for name, rows in named.items()}


def matches(word: str, full_name: str) -> bool:
    """A word names a table, a workload in every table that has it, or one workload in full."""
    return word in (full_name, *full_name.split("."))


def against(revision: str, row: Row) -> Row:
    """The row with an older tandem2d as its only peer."""
    library = older_tandem2d(revision)
    before = replace(row.ours, library=library, label=library.name)
    return replace(row, versus=[Versus(before, at_most=NO_SLOWER, figure=row.ours.main_figure)], limits={})
