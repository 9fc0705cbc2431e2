"""scripts/setup.sh, on a pretend Debian whose programs only say how they were called."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.posix

PYTHON = """
case $* in
*"version_info <"*) exit $TOO_OLD ;;
*ensurepip*) exit 1 ;;
*-venv*) echo python3.12-venv ;;
"-m venv"*) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
"-m pip"*) echo "pip called" && exit $PIP_STATUS ;;
esac
"""
PRETENCES = {
    "python3": PYTHON,
    "id": "echo $USER_ID",
    "apt-get": 'echo "apt-get $*" >&2',
    "dpkg-query": 'case " $MISSING " in *" $4 "*) exit 1 ;; *) echo installed ;; esac',
}


@pytest.fixture
def set_up(tmp_path):
    checkout, programs = tmp_path / "a checkout", tmp_path / "bin"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    shutil.copy(ROOT / "setup.cfg", checkout)
    programs.mkdir()
    for name in ("sh", "cat", "cksum", "cp", "dirname", "env", "grep", "mkdir"):
        (programs / name).symlink_to(shutil.which(name))
    for name, body in PRETENCES.items():
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)

    def run(target, status=0, **facts):
        environment = {"PATH": str(programs), "USER_ID": "0", "TOO_OLD": "0", "PIP_STATUS": "0"} | facts
        command = ["sh", checkout / "scripts" / "setup.sh", target]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    return run


def test_root_installs_only_what_is_missing_and_says_so(set_up):
    said = set_up("test", MISSING="xvfb libegl1 love python3.12-venv")
    assert "Installing system packages: libegl1 xvfb\n" in said
    assert "--no-install-recommends libegl1 xvfb\n" in said
    assert "--no-install-recommends python3.12-venv\n" in said


def test_another_user_is_given_the_line_to_run(set_up):
    said = set_up("demo", MISSING="libegl1 xvfb", USER_ID="1000")
    assert [line.strip() for line in said.splitlines() if "apt-get" in line] == [
        "sudo apt-get update && sudo apt-get install libegl1"
    ]


def test_an_old_python_is_named(set_up):
    assert "needs Python 3.11 or newer" in set_up("demo", status=1, TOO_OLD="1")


def test_a_failed_install_is_tried_again_and_a_finished_one_is_not(set_up):
    set_up("bench", status=1, PIP_STATUS="1")
    assert set_up("bench").count("pip called") == 2
    assert set_up("bench") == ""
