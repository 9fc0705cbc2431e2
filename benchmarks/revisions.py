"""An older tandem2d, unpacked from git history, to be timed as a peer."""

import contextlib
import io
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
#: Kept between runs, so that a revision compiles its kernels once.
UNPACKED = ROOT / "build" / "revisions"


@cache
def checkout_of(revision: str) -> Path | None:
    """The revision's files, or None without git or that commit. Today's benchmarks run it, so its own are left out."""
    try:
        commit = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        if (folder := UNPACKED / commit).is_dir():
            return folder
        archive = _git("archive", "--format=zip", commit, ".", ":!benchmarks", ":!tests", ":!docs")
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    UNPACKED.mkdir(parents=True, exist_ok=True)
    # Renamed once whole, so that an interrupted run leaves no half of a checkout.
    with tempfile.TemporaryDirectory(dir=UNPACKED) as scratch:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(files := Path(scratch, "files"))
        with contextlib.suppress(OSError):  # another run was quicker
            files.rename(folder)
    return folder if folder.is_dir() else None


def _git(*words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, check=True).stdout
