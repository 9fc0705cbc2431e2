"""Text. A label's way to the screen: layout (wrapping, shaping, directions), glyph_sheets, typesetter."""

from logic_proc.text.bitmap_font import BitmapFont
from logic_proc.text.label import Label

__all__ = ["BitmapFont", "Label"]
