"""The program that draws one SVG. A few lines can ask for any time and memory, and only a process can be stopped.

It imports nothing of ours, so that it starts quickly.
"""

import contextlib
import json
import os
import sys
import time

REQUEST, PICTURE, REFUSAL = "request.json", "picture.png", "refusal.txt"
MAX_BYTES = 1536 << 20


def main(folder: str) -> None:
    with open(os.path.join(folder, REQUEST), "rb") as request:
        options = json.load(request)
    seconds = options.pop("seconds") + int(time.process_time())  # starting up is not the drawing's fault
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: MAX_BYTES, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            with contextlib.suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(kind, (most, most))
    import resvg_py

    try:
        name, content = PICTURE, resvg_py.svg_to_bytes(**options)
    except ValueError as error:
        name, content = REFUSAL, str(error).encode()
    with open(os.path.join(folder, name), "wb") as result:
        result.write(content)


if __name__ == "__main__":
    main(sys.argv[1])
