"""`tandem2d info`: what this machine can draw with."""

import platform
import shutil
import subprocess
import sys
from importlib import metadata

_PACKAGES = ("tandem2d", "numpy", "numba", "PyOpenGL", "glfw", "Pillow", "msgpack")


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "MISSING"


def main() -> int:
    """Returns 0 if there is any way to draw."""
    print(f"python    {platform.python_version()} on {platform.platform()}")
    print("packages  " + ", ".join(f"{name} {_version(name)}" for name in _PACKAGES))
    if sys.platform == "linux":
        print(f"/dev/shm  {shutil.disk_usage('/dev/shm').free >> 20:,} MB free; the default ring takes 32")
    results = []
    for mode in ("window", "headless"):
        # A process each: PyOpenGL binds to one platform for good, and a bad driver may crash.
        command = [sys.executable, "-m", "render_proc.probe", mode]
        probe = subprocess.run(command, capture_output=True, text=True, check=False)
        answer = probe.stdout.strip() or probe.stderr.strip() or f"the driver crashed ({probe.returncode})"
        print(f"{mode:9} {'MISSING: ' * bool(probe.returncode)}{answer}")
        results.append(probe.returncode)
    return int(all(results))
