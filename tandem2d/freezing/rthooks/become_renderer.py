"""Runs before a frozen game's script. With this flag the executable is the renderer, and the script never runs."""

import sys

sys.tandem2d_renderer_flag = "--tandem2d-renderer"  # type: ignore[attr-defined]
if sys.argv[1:2] == [sys.tandem2d_renderer_flag]:  # type: ignore[attr-defined]
    from render_proc.__main__ import main

    main(sys.argv[2:])

# In the same way, it is the program that draws an SVG.
sys.tandem2d_svg_flag = "--tandem2d-svg"  # type: ignore[attr-defined]
if sys.argv[1:2] == [sys.tandem2d_svg_flag]:  # type: ignore[attr-defined]
    from logic_proc.resources import svg_rasteriser

    svg_rasteriser.main(sys.argv[2])
    sys.exit()
