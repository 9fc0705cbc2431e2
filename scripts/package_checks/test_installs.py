"""The wheel and a git URL each give a working `tandem2d demo`, also on a bare or a locked machine."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, Venv, call

SAY_COLOURS = "import sys, PIL.Image; print(len(PIL.Image.open(sys.argv[1]).getcolors(1 << 24)))"
NOBODY = 65534
GRAPHICS_LIBRARIES = re.compile("lib(E?GL|OpenGL|OSMesa|glapi|gbm|drm|X|xcb|xkb|wayland|fontconfig)|dri$")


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


def test_the_two_back_ends_agree_whatever_modules_lie_in_the_working_folder(workshop, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('it was imported')")
    assert "the two agree" in workshop.run("tandem2d", "info", "--check", cwd=tmp_path)


def test_a_machine_with_no_graphics_libraries_draws_and_says_what_it_lacks(workshop, tmp_path):
    libraries = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "unknown")
    privately = ["unshare", "--mount", *(["--map-root-user"] if libraries.is_dir() and os.getuid() else [])]
    if not (libraries.is_dir() and shutil.which("unshare")) or subprocess.run([*privately, "true"]).returncode:
        pytest.skip("needs Debian's folders, and a mount namespace")
    # Within the namespace, a folder of links to all the other libraries takes the place of the system's.
    real, bare = tmp_path / "real", tmp_path / "bare"
    real.mkdir()
    bare.mkdir()
    for library in libraries.iterdir():
        if not GRAPHICS_LIBRARIES.match(library.name):
            (bare / library.name).symlink_to(real / library.name)
    hide = 'mount --bind "$1" "$2" && mount --bind "$3" "$1" && shift 3 && exec "$@"'
    command = [*privately, "sh", "-c", hide, "sh", libraries, real, bare, workshop.programs / "tandem2d"]

    call(*command, "demo", "--headless", "--frames", 5, "--screenshot", "demo.png", cwd=tmp_path)
    assert int(workshop.run("python", "-c", SAY_COLOURS, tmp_path / "demo.png")) > 100
    report = call(*command, "info", "--check", cwd=tmp_path)
    assert "ms a frame" in report and "no headless GL" in report and "apt-get install libegl1" in report
    refusal = subprocess.run([*command, "demo"], capture_output=True, text=True, cwd=tmp_path)
    assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1) and "--headless" in refusal.stderr


@pytest.fixture(scope="module")
def read_only(outside, wheel):
    if sys.platform == "win32":
        pytest.skip("Windows ignores a folder's read-only flag")
    venv = Venv(outside / "read-only", wheel)
    call("chmod", "-R", "a-w", venv.folder)
    yield venv
    call("chmod", "-R", "u+w", venv.folder)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_the_demo_runs_from_a_read_only_wheel_and_caches_at_home_if_it_can(outside, read_only, home_is_writable):
    folder = outside / f"user {home_is_writable}"
    home = folder / "home"
    home.mkdir(0o755 if home_is_writable else 0o555, parents=True)
    user = {"env": os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}}
    if os.getuid() == 0:  # who can write anywhere
        for each in folder, home:
            os.chown(each, NOBODY, NOBODY)
        user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if subprocess.run(["test", "-x", read_only.programs / "python"], **user).returncode:
            pytest.skip("no other user can run this Python")
    check_demo(read_only, folder, **user)
    assert any(home.rglob("*.kernels")) == home_is_writable
    assert not any(read_only.folder.rglob("*.kernels"))
