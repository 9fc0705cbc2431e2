"""A project's module with the name of one of our top packages works, or is named in the error."""

import pytest

from tests.support.programs import CLI, run

COMMANDS = {"python": ("game.py",), "run": (*CLI, "run", "game.py")}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("file", ["shm.py", "logic_proc/__init__.py"])
def test_a_module_that_hides_ours_is_named(tmp_path, file, command):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("")
    (tmp_path / "game.py").write_text("import tandem2d")
    result = run(*COMMANDS[command], cwd=tmp_path)
    assert result.returncode and f"{tmp_path / file.partition('/')[0]} has the name of" in result.stderr


def test_run_names_a_module_beside_a_script_in_another_folder(tmp_path):
    (tmp_path / "shm.py").write_text("")
    (tmp_path / "game.py").write_text("import shm")
    assert f"{tmp_path / 'shm.py'} has the name of" in run(*CLI, "run", tmp_path / "game.py").stderr


def test_render_proc_is_the_projects_until_the_renderer_must_import_it(tmp_path):
    (tmp_path / "shm").mkdir()
    (tmp_path / "render_proc.py").write_text("NAME = 'mine'")
    script = "import tandem2d, render_proc; print(render_proc.NAME); tandem2d.CustomDraw('render_proc:Glow')"
    (tmp_path / "game.py").write_text(script)
    result = run("game.py", cwd=tmp_path)
    assert result.stdout == "mine\n" and f"rename {tmp_path / 'render_proc.py'}" in result.stderr
    assert str(tmp_path / "render_proc.py") in run(*CLI, "render", "--listen", "unused", cwd=tmp_path).stderr
