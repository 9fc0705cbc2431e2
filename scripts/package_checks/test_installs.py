"""The wheel and a git URL each give a working `tandem2d demo`."""

import os
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, Venv, call

SAY_COLOURS = "import sys, PIL.Image; print(len(PIL.Image.open(sys.argv[1]).getcolors(1 << 24)))"
NOBODY = 65534


def check_demo(venv, folder, **options):
    venv.run("tandem2d", "demo", "--headless", "--frames", 5, "--screenshot", folder / "demo.png", **options)
    assert int(venv.run("python", "-c", SAY_COLOURS, folder / "demo.png")) > 100


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    held = set(zipfile.ZipFile(wheel).namelist())
    tracked = set(call("git", "ls-files", "tandem2d", "logic_proc", "render_proc", "shm", cwd=ROOT).splitlines())
    assert {"tandem2d/py.typed", "logic_proc/text/fonts/OFL.txt"} <= tracked
    assert tracked - held == set()
    assert any(name.endswith("/LICENSE") for name in held)


def test_the_demo_runs_from_a_git_url(outside, tmp_path):
    check_demo(Venv(outside / "git", f"git+{ROOT.as_uri()}"), tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ignores a folder's read-only flag")
def test_the_demo_runs_from_a_read_only_wheel_and_caches_in_the_users_folder(outside, wheel):
    venv, home = Venv(outside / "read-only", wheel), outside / "home"
    home.mkdir()
    user = {"env": os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}}
    if os.getuid() == 0:  # who can write anywhere
        os.chown(home, NOBODY, NOBODY)
        user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if subprocess.run(["test", "-x", venv.programs / "python"], **user).returncode:
            pytest.skip("no other user can run this Python")
    call("chmod", "-R", "a-w", venv.folder)
    try:
        check_demo(venv, home, **user)
    finally:
        call("chmod", "-R", "u+w", venv.folder)
    assert list(home.rglob("*.kernels"))
    assert not list(venv.folder.rglob("*.kernels"))
