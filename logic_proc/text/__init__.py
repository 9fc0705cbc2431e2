"""Text. The typesetter asks `showing` for each label's real pixels, and has `glyph_quads` build the stale ones.

That goes through layout (wrapping, shaping, directions), rasters and glyph_sheets, and for a faded label flattening.
Rich text takes the same way, with `spans` beside its characters and `ornaments` after its glyphs.
"""

from logic_proc.text.bitmap_font import BitmapFont
from logic_proc.text.label import Label

__all__ = ["BitmapFont", "Label"]
