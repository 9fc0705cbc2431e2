"""Reading what Tiled saves.

`documents` reads a file of either syntax (`xml_syntax`, `json_syntax`) into one tree of `elements`. The other modules
say what that tree means, and never ask which syntax it came from.
"""
