"""Modules that ruff lets use other objects' private names use only those that they define themselves."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "logic_proc"
# By module: the names that it takes from a base class or the standard library.
INHERITED = {
    "animation/running_action.py": set(),
    "animation/actions/action.py": set(),
    "nodes/node.py": {"_t2d_is_users", "_t2d_defaults", "_t2d_keywords", "_t2d_skew", "_t2d_keep_size"},
    "nodes/column_batch.py": {"_replace"},
    "nodes/groups.py": set(),
    "text/label.py": {"_replace"},
    "maps/layers.py": set(),
}


@pytest.mark.parametrize("module", INHERITED)
def test_private_names_of_other_objects_are_the_modules_own(module):
    syntax = list(ast.walk(ast.parse((SOURCE / module).read_text("utf-8"))))
    attributes = [each for each in syntax if isinstance(each, ast.Attribute)]
    used = {each.attr for each in attributes if ast.unparse(each.value) not in ("self", "super()")}
    defined = {each.name for each in syntax if isinstance(each, ast.FunctionDef)}
    defined |= {each.id for each in syntax if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    defined |= {
        each.attr for each in attributes if isinstance(each.ctx, ast.Store) and ast.unparse(each.value) == "self"
    }
    assert {name for name in used - defined if name.startswith("_") and not name.endswith("__")} == INHERITED[module]
