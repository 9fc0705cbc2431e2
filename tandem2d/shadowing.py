"""A project's own module may have the name of one of our top packages. That gets an error that names its file."""

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Iterable

TOP_PACKAGES = ("tandem2d", "logic_proc", "render_proc", "shm")
_HOME = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def refuse_shadowing(names: Iterable[str], folders: list[str]) -> None:
    """Raise if a search of `folders` for any of `names` finds somebody else's module before ours."""
    for name in names:
        spec = importlib.machinery.PathFinder.find_spec(name, folders)
        if spec is None:
            continue
        place = next(iter(spec.submodule_search_locations or [spec.origin or ""]))
        # A folder of data is harmless, unless Python has nothing better to import under that name.
        is_data = spec.origin is None and not any(each.endswith(".py") for each in os.listdir(place))
        if is_data and (found := importlib.util.find_spec(name)) and found.origin:
            continue
        if os.path.dirname(os.path.realpath(place)) != _HOME:
            message = f"{place} has the name of tandem2d's own package {name!r}; rename it"
            raise ImportError(message, name=name, path=place)


def check_import() -> None:
    if not getattr(sys, "frozen", False):  # a frozen program has no folders of modules to search
        refuse_shadowing(("logic_proc", "shm"), sys.path)
        # The render process leaves the script's folder and the working directory out of its search.
        refuse_shadowing(
            ("render_proc",), [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
        )


# On import, so that it runs before the other imports of `tandem2d/__init__.py`.
check_import()
