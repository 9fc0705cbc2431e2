"""The command line."""

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence

from logic_proc.connection.traces.limits import DEFAULT_MEGABYTES
from shm.protocol.errors import Tandem2dError
from tandem2d import running, video
from tandem2d.shadowing import refuse_shadowing
from tandem2d.terminal import say


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


def _picture_path(text: str) -> str:
    from PIL import Image

    if Image.registered_extensions().get(os.path.splitext(text)[1].lower()) not in Image.SAVE:
        raise argparse.ArgumentTypeError(f"{text} has no picture's extension, such as .png")
    return _output_path(text)


def _video_path(text: str) -> str:
    if os.path.splitext(text)[1].lower() not in video.FORMATS:
        raise argparse.ArgumentTypeError(f"{text} does not end in .mp4 or .gif")
    return _output_path(text)


def _output_path(text: str) -> str:
    path = os.path.abspath(text)
    if os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"{text} is a folder")
    if not os.path.isdir(os.path.dirname(path)):
        raise argparse.ArgumentTypeError(f"the folder of {text} does not exist")
    return path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tandem2d", description="A 2D renderer in two processes.")
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="show a swarm of sprites")
    demo.add_argument("--sprites", type=_positive, default=12_000, metavar="N", help="the size of the swarm")
    run = commands.add_parser("run", help="run a script; its own arguments go after --")
    run.add_argument("script")
    run.add_argument("--watch", action="store_true", help="keep the window, and run the script again on each save")
    render = commands.add_parser("render", help="be the renderer of scripts run with TANDEM2D_CONNECT=NAME")
    render.add_argument("--listen", required=True, metavar="NAME")
    replay = commands.add_parser("replay", help="play a trace, or take a picture or a video from it")
    replay.add_argument("file")
    frame = replay.add_mutually_exclusive_group()
    frame.add_argument("--frame", type=_positive, metavar="N", help="go to frame N; the first is 1")
    frame.add_argument("--explain", type=_positive, metavar="N", help="list frame N's draw calls, and their causes")
    replay.add_argument("--screenshot", type=_picture_path, metavar="FILE", help="save that frame, or the last")
    replay.add_argument("--allow-code", action="store_true", help="run the CustomDraw classes that the trace names")
    replay.add_argument(
        "--max-memory", type=_positive, default=DEFAULT_MEGABYTES, metavar="MB", help="refuse a trace that needs more"
    )
    info = commands.add_parser("info", help="print the GL driver, and what is missing")
    info.add_argument("--check", action="store_true", help="draw a scene on GL and on the CPU, compare and time them")
    for command in (demo, run, render, replay):
        command.add_argument("--headless", action="store_true", help="open no window")
    for command in (demo, run):
        command.add_argument("--frames", type=_positive, metavar="N", help="stop after N frames")
        command.add_argument("--screenshot", type=_picture_path, metavar="FILE", help="save the last frame")
        command.add_argument("--trace", type=_output_path, metavar="FILE", help="record a trace for `replay`")
    for command in (demo, run, replay):
        command.add_argument("--video", type=_video_path, metavar="FILE", help="save every frame as .mp4 or .gif")
    return parser


def main(argv: Sequence[str] | None = None, is_watched: bool = False) -> int:
    """`is_watched` marks the process in which `--watch` runs the script."""
    words = list(sys.argv[1:] if argv is None else argv)
    split = words.index("--") if "--" in words else len(words)
    parser = _parser()
    options = parser.parse_args(words[:split])
    if words[split + 1 :] and options.command != "run":
        parser.error("only run takes arguments after --")
    if options.command == "run" and not os.path.isfile(options.script):
        parser.error(f"there is no script {options.script}")
    if options.command == "run" and options.trace == os.path.abspath(options.script):
        parser.error("the trace would overwrite the script")
    if options.command == "run" and options.watch and not is_watched:
        from tandem2d.watch.supervisor import watch

        return watch(options.script, words, options.headless)
    if options.command in ("render", "info"):
        refuse_shadowing(["render_proc"], sys.path)
    # A script's own exceptions keep their tracebacks.
    reported = video.VideoError if options.command == "run" else (Tandem2dError, ValueError, OSError)
    try:
        if options.command == "run":
            running.run_script(options, words[split + 1 :])
        elif options.command == "demo":
            running.run_demo(options)
        elif options.command == "replay":
            from tandem2d import replay

            replay.main(options)
        elif options.command == "render":
            from render_proc.serving.listener import listen

            with contextlib.suppress(KeyboardInterrupt):
                listen(options.listen, options.headless)
        else:
            from tandem2d import info

            return info.main(options.check)
    except reported as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
