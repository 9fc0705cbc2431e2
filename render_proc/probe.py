"""`python -m render_proc.probe window|headless`: prints the GL driver, or why there is none."""

import sys

from render_proc.display.opening import open_display
from shm.protocol.errors import RendererError


def main(headless: bool) -> int:
    try:
        display = open_display(headless, (64, 64), "tandem2d info")
        driver = display.open_gl()
    except RendererError as error:
        print(error)
        return 1
    print(driver)
    display.close()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] == "headless"))
