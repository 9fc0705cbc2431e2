"""`tandem2d run` and `tandem2d demo`: a program, with the command line's options imposed on its Director."""

import argparse
import contextlib
import os
import runpy
import sys
from collections.abc import Iterator

from logic_proc.director.run_options import imposed
from logic_proc.store.process import process
from shm.assets.file_stamps import stamp_of
from tandem2d.filming import Filming
from tandem2d.shadowing import TOP_PACKAGES, refuse_shadowing

# A headless demo that was given no length stops here, when its swarm has taken shape.
DEMO_FRAMES = 120


def run_script(options: argparse.Namespace, arguments: list[str]) -> None:
    script, before = options.script, stamp_of(options.screenshot or "")
    sys.argv[:] = [script, *arguments]
    folder = os.path.dirname(os.path.abspath(script))
    # Ours are loaded already, and the script would get them in place of its own.
    refuse_shadowing([name for name in TOP_PACKAGES if name in sys.modules], [folder])
    sys.path.insert(0, folder)
    with _imposing(options):
        try:
            runpy.run_path(os.path.abspath(script), run_name="__main__")
        except SystemExit as leaving:
            if leaving.code:
                raise
        finally:
            for director in process.directors:
                director.close()
            imposed.kept.clear()
        if options.screenshot and stamp_of(options.screenshot) == before:
            sys.exit(f"tandem2d: {script} stepped no Director, so there is no screenshot")


def run_demo(options: argparse.Namespace) -> None:
    from tandem2d import demo

    if options.headless and options.frames is None:
        options.frames = DEMO_FRAMES
    with _imposing(options):
        demo.main(options.sprites)


@contextlib.contextmanager
def _imposing(options: argparse.Namespace) -> Iterator[None]:
    """Around a program. However it ends, its video is finished."""
    imposed.headless, imposed.frames, imposed.screenshot = options.headless, options.frames, options.screenshot
    imposed.trace, imposed.steps_taken, before = options.trace, 0, stamp_of(options.trace or "")
    with contextlib.ExitStack() as closing:
        if options.video:
            filming = closing.enter_context(contextlib.closing(Filming(options.video, options.frames)))
            imposed.film = filming.add
        yield
    if options.video and not filming.video.frames:
        sys.exit("tandem2d: no Director was stepped, so there is no video")
    if options.trace and stamp_of(options.trace) == before:
        sys.exit("tandem2d: no Director was opened, so there is no trace")
