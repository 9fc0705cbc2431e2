"""What composing asks of a back end, with no context: this one only takes notes."""

import gc
import itertools

import pytest

from logic_proc.nodes.groups import Layer
from render_proc.backends.interface import REPLACE
from render_proc.compose.decoded_files import DecodedFiles
from render_proc.compose.renderer import Renderer
from render_proc.kernels.load import load_kernels
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.stopwatch import Stopwatch
from tandem2d import Blur, Clip, ColorMatrix, Group, Material, Rectangle, RenderTexture, Sprite
from tests.support.frames import FrameSource

SIZE = 100, 80
SCREEN = 0, 0, *SIZE
OPTIONS = {"culling": True, "batching": True, "reorder": True, "interpolate": False}


class Named(str):
    size = SIZE


class Notes:
    """Each call that draws, as its name and its arguments."""

    name, gl_objects, programs_for_gl = "gl", 0, frozenset()

    def __init__(self):
        self.calls, self.borrowed, self._numbers = [], set(), itertools.count(1)

    def __getattr__(self, name):
        draws = name in ("clear", "copy", "mix", "cover")
        return lambda *arguments: self.calls.append((name, *arguments)) if draws else 1

    def open(self, *_):
        return self

    def draw_quads(self, surface, stretches):
        self.calls += [("quads", surface, plan.viewport.scissor) for plan, _ in stretches]
        return sum(len(draws) for _, draws in stretches)

    def prepare_redrawing(self, screen, scene):
        return None

    def target_surface(self, index):
        return Named("target")

    def borrow_surface(self, like, box):
        self.borrowed.add(surface := Named(f"spare {next(self._numbers)}"))
        return surface

    def return_surface(self, surface):
        self.borrowed.remove(surface)


@pytest.fixture
def root():
    return Layer()


@pytest.fixture
def paint(root):
    """Returns the calls of the next frame, less the clearing of the screen."""
    load_kernels()
    gc.collect()  # an earlier test's render texture draws until it is collected
    source, renderer = FrameSource(root), Renderer(OPTIONS, Notes(), Stopwatch(), MemoryLimit(), DecodedFiles())

    def paint():
        renderer.backend.calls.clear()
        renderer.apply(source.next_frame())
        renderer.draw(Named("screen"), SIZE)
        assert not renderer.backend.borrowed
        return [call for call in renderer.backend.calls if call[:2] != ("clear", "screen")]

    yield paint
    renderer.close()


def square():
    return Rectangle((10, 10), position=(50, 40))


def outline(calls):
    return [call[:2] for call in calls]


def test_an_upright_clip_is_only_a_scissor(root, paint):
    root.add(Clip((45, 30, 20, 12))).add(square())
    assert paint() == [("quads", "screen", (45, 30, 65, 42))]


def test_a_fade_draws_on_a_copy_of_its_own_area_and_goes_part_of_the_way_to_it(root, paint):
    root.add(Group(opacity=51)).add(square()).blend = "add"
    calls = paint()
    assert outline(calls) == [("copy", "spare 1"), ("quads", "spare 1"), ("mix", "screen")]
    _, _, box, picture, cut = calls[2]
    assert (box, picture) == (calls[0][2], "spare 1")
    assert box == pytest.approx((45, 35, 55, 45), abs=4)
    assert (cut.share, cut.mask) == (pytest.approx(0.2), None)


def test_a_fade_of_plain_content_reads_nothing_back(root, paint):
    root.add(Group(opacity=51)).add(square())
    calls = paint()
    assert outline(calls) == [("clear", "spare 1"), ("quads", "spare 1"), ("cover", "screen")]
    assert calls[2][4] == pytest.approx((1, 1, 1, 0.2))


def test_a_mask_gets_a_cleared_surface_of_its_own(root, paint):
    root.add(Clip(mask=square(), inverted=True)).add(square())
    *calls, (name, _, _, _, cut) = paint()
    assert outline(calls) == [("copy", "spare 1"), ("quads", "spare 1"), ("clear", "spare 2"), ("quads", "spare 2")]
    assert (name, cut.mask, cut.inverted) == ("mix", "spare 2", True)


@pytest.mark.parametrize(
    ("make", "reach"),
    [
        (lambda: Group(opacity=99), 0),
        (lambda: Group(blend="add"), 0),
        (lambda: Clip(mask=Rectangle((900, 900))), 0),
        (lambda: Group(material=ColorMatrix.saturation(0)), 0),
        (lambda: Group(material=Blur(2)), 6),
    ],
)
def test_a_group_of_groups_costs_the_area_of_what_they_hold(root, paint, make, reach):
    root.add(make()).add(Group()).add(Group(opacity=51)).add(square())
    _, surface, box, *_ = paint()[-1]
    assert surface == "screen"
    assert box == pytest.approx((45 - reach, 35 - reach, 55 + reach, 45 + reach), abs=4)


def test_a_small_mask_on_large_content_costs_the_area_of_the_mask(root, paint):
    root.add(Clip(mask=square())).add(Rectangle((900, 900)))
    assert paint()[-1][2] == pytest.approx((45, 35, 55, 45), abs=4)


def test_each_pass_of_a_material_reads_the_one_before_and_the_last_is_blended(root, paint):
    root.add(Group(material=Material("", passes=2), blend="add")).add(square())
    covers = [(call[1], call[3], call[5], call[6].pass_index) for call in paint() if call[0] == "cover"]
    assert covers == [("spare 2", "spare 1", REPLACE, 0), ("screen", "spare 2", 1, 1)]


def test_a_target_is_drawn_before_the_screen_and_only_when_it_changes(root, paint):
    target = root.add(RenderTexture(SIZE))
    content = target.add(square())
    root.add(Sprite(target.texture))
    everything = [("clear", "target"), ("quads", "target"), ("quads", "screen")]
    assert outline(paint()) == everything
    assert outline(paint()) == everything[2:]
    content.x += 1
    assert outline(paint()) == everything
