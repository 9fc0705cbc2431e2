"""Video: pictures in, an MP4 or a GIF out, through ffmpeg."""

import contextlib
import os
import subprocess
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection.launch import OWN_GROUP
from shm.protocol.errors import Tandem2dError
from shm.transport import link

FORMATS = (".mp4", ".gif")
# A GIF's delays are hundredths of a second, and viewers slow down any that is shorter than two.
FASTEST_GIF = 50

# Players expect 4:2:0, which needs even sides, and guess the colours wrongly unless they are named.
_MP4 = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
    "-c:v libx264 -preset veryfast -crf 18 -movflags +faststart -f mp4"
)

# Each is called when a video gets its first picture, and so will need time to be finished.
on_start: list[Callable[[], None]] = []


class VideoError(Tandem2dError):
    """ffmpeg is missing, or could not write the file."""


def _find_ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except (ImportError, RuntimeError) as error:
        raise VideoError(f"video needs ffmpeg ({error}); install it with: pip install imageio-ffmpeg") from None


class _Encoder:
    """ffmpeg's runs. A GIF is first kept lossless on disk, so that one palette can be made for all of it."""

    def __init__(self, ffmpeg: str, path: Path, fps: float, size: tuple[int, int]) -> None:
        import tempfile

        self._ffmpeg, self._path, self._owner = ffmpeg, path, os.getpid()
        self._folder = Path(tempfile.mkdtemp(prefix="tandem2d-video-"))
        self._is_gif = path.suffix.lower() == ".gif"
        source = "-f rawvideo -pix_fmt rgba -s {}x{} -framerate {} -i pipe:0 ".format(*size, fps)
        thinned = f"-vf fps={FASTEST_GIF}:eof_action=pass " * (fps > FASTEST_GIF)
        if self._is_gif:
            self._process = self._start(source + thinned + "-c:v ffv1 -pix_fmt bgr0 -f nut", "frames.nut")
        else:
            self._process = self._start(source + _MP4, path)
        assert self._process.stdin is not None
        self.pipe: IO[bytes] = self._process.stdin
        link.close_in_forks(self.pipe)  # or ffmpeg would wait for a pool's workers too

    def _start(self, options: str, output: str | Path) -> "subprocess.Popen[bytes]":
        # "file:" keeps any name from being read as an option or an address.
        command = [self._ffmpeg, "-y", "-nostdin", "-loglevel", "error", *options.split(), f"file:{output}"]
        with (self._folder / "log").open("wb") as log:
            # It misses Ctrl-C, and finishes the file when its input ends.
            return subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stderr=log, cwd=self._folder, **OWN_GROUP
            )

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        process.communicate()
        if process.returncode:
            reason = (self._folder / "log").read_text(errors="replace").strip()[:1000]
            raise VideoError(f"{self._path}: ffmpeg failed with code {process.returncode}: {reason}")

    def finish(self) -> None:
        import shutil

        if os.getpid() != self._owner:
            return
        with Uninterrupted():
            try:
                self._wait(self._process)
                if self._is_gif:
                    self._wait(self._start("-i frames.nut -vf palettegen -update 1", "palette.png"))
                    dither = "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle"  # stays still between frames
                    self._wait(self._start(f"-i frames.nut -i palette.png -lavfi {dither} -f gif", self._path))
            finally:
                shutil.rmtree(self._folder)


def _opaque(picture: ArrayLike) -> NDArray[np.uint8]:
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise ValueError(f"a picture is uint8 (height, width, 3 or 4), not {pixels.dtype} {pixels.shape}")
    if pixels.shape[2] == 4 and pixels[..., 3].min() == 255:
        return np.ascontiguousarray(pixels)
    result = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    over_black = pixels.shape[2] == 4  # as a window shows it
    result[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255 if over_black else pixels
    return result


class Video:
    """Writes pictures to an .mp4 or .gif file, each lasting 1 / `fps` seconds.

    The file is complete after `close`, which leaving the `with` block or the program calls too.
    """

    def __init__(self, path: str | os.PathLike[str], fps: float = 60) -> None:
        self.path, self.fps = Path(path).absolute(), float(fps)
        if self.path.suffix.lower() not in FORMATS:
            raise ValueError(f"{path}: a video's name ends in .mp4 or .gif")
        arguments.positive(self.fps, "fps")
        self._ffmpeg = _find_ffmpeg()
        is_new = not self.path.exists()
        self.path.open("ab").close()  # a bad path fails now, and an older video stays until the first picture
        if is_new:
            self.path.unlink(missing_ok=True)
        self.frames = 0
        self._encoder: _Encoder | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self, picture: ArrayLike) -> None:
        """Add a frame, such as `director.screenshot()`. One of another size is fitted into that of the first."""
        if self._is_closed:
            raise ValueError(f"{self.path}: the video is closed")
        pixels = _opaque(picture)
        with Uninterrupted():
            if self._encoder is None:
                self._size = pixels.shape[1], pixels.shape[0]
                self._encoder = _Encoder(self._ffmpeg, self.path, self.fps, self._size)
                self._finish = weakref.finalize(self, self._encoder.finish)
                for notify in on_start:
                    notify()
            if pixels.shape[1::-1] != self._size:
                from PIL import Image, ImageOps

                pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size, color="black"))
            rest = pixels.reshape(-1).data
            with contextlib.suppress(OSError):
                while rest:
                    rest = rest[self._encoder.pipe.write(rest) :]
            if rest:
                self.close()  # raises with ffmpeg's own reason, if it gave one
                raise VideoError(f"{self.path}: ffmpeg has stopped")
            self.frames += 1

    def close(self) -> None:
        """Finish the file. With no picture written there is none. Safe to call twice."""
        self._is_closed = True
        if self._encoder is not None:
            self._finish()
