"""A moment of `python -m benchmarks.soak`. Memory needs minutes to judge, so this counts what is held."""

from benchmarks import soak
from logic_proc.store.process import registry
from logic_proc.text import glyph_sheets
from tandem2d import Texture


def test_churn_leaves_no_texture_resource_or_gl_object_behind(director, tmp_path, monkeypatch):
    monkeypatch.setattr(glyph_sheets, "MAX_SPARE_SHEETS", 0)
    churn = soak.Churn(director, tmp_path)

    def held():
        director.step()
        director.sync()
        return director.stats.textures, director.stats.gl_objects, len(registry._live)

    at_rest = []
    for _ in range(3):
        for _ in range(soak.ALIVE + 16):
            churn.step()
        busy = held()
        churn.drop_all()
        director.step()
        Texture.purge_unused()
        at_rest.append(held())
        assert all(few < many for few, many in zip(at_rest[-1], busy, strict=True))
    assert at_rest[0] == at_rest[1] == at_rest[2]


def test_growth_ignores_the_warm_up_and_a_spike_but_not_a_slope():
    assert soak.growth([1, 2, 3, *[9] * 7, 50, 9]) == 0
    assert soak.growth(list(range(12))) == 6
