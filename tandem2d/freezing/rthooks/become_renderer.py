"""Runs before a frozen game's script. With this flag the executable is the renderer, and the script never runs."""

import sys

sys.tandem2d_renderer_flag = "--tandem2d-renderer"  # type: ignore[attr-defined]
if sys.argv[1:2] == [sys.tandem2d_renderer_flag]:  # type: ignore[attr-defined]
    from render_proc.__main__ import main

    main(sys.argv[2:])
