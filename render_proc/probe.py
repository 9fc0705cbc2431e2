"""`python -m render_proc.probe window|headless`: prints which back end would draw and why, and the GL driver."""

import sys

from render_proc.display.opening import open_display
from render_proc.serving.backend_choice import BackendChoice
from shm.protocol.errors import RendererError


def main(headless: bool) -> int:
    try:
        display = open_display(headless, (64, 64), "tandem2d info")
    except RendererError as error:
        print(error)
        return 1
    choice = BackendChoice("auto", display)
    try:
        driver = display.open_gl()
    except RendererError as error:
        driver = f"none: {error}"
    print(f"{choice.name} draws, as {choice.reason}. GL: {driver}")
    display.close()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] == "headless"))
