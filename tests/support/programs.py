"""Running scripts and the command line as a user does."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

CLI = ("-m", "tandem2d")


def start(*arguments, cwd=None, **environment):
    """Python, in a process group of its own, as a shell starts it."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, env=os.environ | environment, text=True, process_group=0, **pipes)


def finish(process, typed=None):
    """Also waits for its renderer, which shares the pipes."""
    try:
        stdout, stderr = process.communicate(typed, timeout=100)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def output_of(result):
    """The standard output of a run that must have succeeded quietly."""
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image)


def is_blank(pixels):
    return (pixels == pixels[0, 0]).all()
