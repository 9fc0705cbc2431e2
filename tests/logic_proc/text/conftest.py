import weakref

import pytest

from logic_proc.text import glyph_sheets, outline_face


@pytest.fixture
def wide(open_director):
    return open_director((256, 96))


@pytest.fixture
def rasterised(monkeypatch):
    """Every call to the rasteriser, from empty caches."""
    calls, picture = [], outline_face.OutlineFace.picture
    monkeypatch.setattr(outline_face.OutlineFace, "picture", lambda *given: calls.append(given) or picture(*given))
    monkeypatch.setattr(glyph_sheets, "_living", weakref.WeakValueDictionary())
    return calls
