"""The child that runs the user's script: `python -m tandem2d.watch.script HANDLE RENDERER SCRIPT COMMAND...`."""

import contextlib
import faulthandler
import functools
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from logic_proc.base import files
from logic_proc.base.file_versions import FileVersion
from logic_proc.resources import svg_files, texture
from logic_proc.store.process import process
from shm.assets import image_files
from shm.assets.file_stamps import stamp_of
from shm.protocol.errors import AssetError
from shm.transport import link
from tandem2d import cli, video
from tandem2d.terminal import say
from tandem2d.watch.lifeline import VIDEO_GRACE, Lifeline
from tandem2d.watch.sources import SourceReporter


def _watch_link(lifeline: Lifeline, drawings: dict[str, set[str]], image: str, svg: str) -> None:
    drawings[image] = drawings.get(image, set()) | {svg}  # replaced whole, as the reloading thread reads it
    lifeline.send("image", image, stamp_of(image))


def _reload(lifeline: Lifeline, drawings: dict[str, set[str]], messages: list[list[Any]]) -> None:
    """`drawings` has the SVGs that link to each image."""
    saved = [path for _, *paths in messages for path in paths]
    for path in dict.fromkeys([*saved, *(svg for each in saved for svg in drawings.get(each, ()))]):
        # The renderer gets these very pixels: by the time that it read the file, another save could be under way.
        images, director = texture.images_of(path), process.director
        recipes = {image.recipe for image in images}
        try:
            with files.loading(Path(path)):
                file = FileVersion(path, files.read(Path(path), image_files.MAX_FILE_BYTES))
                pixels = {recipe: recipe.pixels(file) for recipe in recipes if recipe.suits(file)}
        except AssetError as error:
            say(f"{error}; keeping the old picture")
            continue
        fits = len(pixels) == len(recipes) and all(each.size == pixels[each.recipe].shape[1::-1] for each in images)
        if director is None or not fits:
            lifeline.send("restart")
        else:
            for image in images:
                director.call_soon(functools.partial(image.reload, pixels[image.recipe]))


def _ask_for_time(lifeline: Lifeline) -> None:
    lifeline.grace = VIDEO_GRACE
    lifeline.send("video")


def _describe(error: BaseException, script: str) -> str:
    """As Python would, had it run the script itself."""
    if isinstance(error, SystemExit):
        return f"The script exited with code {error.code}." if isinstance(error.code, int) else str(error.code)
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename != script:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def main(handle: str, renderer: str, script: str, *command: str) -> None:
    lifeline = Lifeline(link.inherited(int(handle)))
    os.environ["TANDEM2D_CONNECT"] = renderer
    faulthandler.enable()
    sys.meta_path.insert(0, SourceReporter(lifeline))
    texture.on_file_read.append(lambda path: lifeline.send("image", path, stamp_of(path)))
    drawings: dict[str, set[str]] = {}
    svg_files.on_link.append(functools.partial(_watch_link, lifeline, drawings))
    video.on_start.append(lambda: _ask_for_time(lifeline))
    with contextlib.suppress(KeyboardInterrupt):
        try:
            lifeline.serve(functools.partial(_reload, lifeline, drawings))
            os.stat(script)  # a deleted script is no mistake in the command line
            if cli.main(command, is_watched=True) == 1:  # it has printed why
                sys.exit(1)
        except (Exception, SystemExit) as error:
            lifeline.send("failed", _describe(error, script))
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is leaving already


if __name__ == "__main__":
    main(*sys.argv[1:])
