import pytest

from logic_proc.particles.emitter import MAX_PREWARM
from tandem2d import (
    Blur,
    Circle,
    CircleBatch,
    Clip,
    Label,
    Line,
    LineBatch,
    Node,
    Particles,
    Polyline,
    Rectangle,
    RenderTexture,
    actions,
)


def overshoot(director, target, name, start, goal):
    """The value half as far again past the goal."""
    runner = director.scene.add(target if isinstance(target, Node) else Node())
    own = None if target is runner else target
    runner.run(actions.Tween(name, goal, 1, start=start, target=own, ease=lambda t: 3 * t if t < 1 else 1))
    director.step(0.5)
    past = getattr(target, name)
    director.step(0.5)
    assert getattr(target, name) == pytest.approx(goal)
    return past


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: Circle(5), "radius stroke opacity"),
        (lambda: Rectangle((5, 5)), "corner_radius stroke"),
        (lambda: Line((0, 0), (5, 5)), "width"),
        (lambda: Polyline([(0, 0), (5, 5)]), "width"),
        (lambda: CircleBatch(2), "radius stroke"),
        (lambda: LineBatch(2), "width"),
        (lambda: Label("a"), "outline line_spacing max_width"),
        (lambda: Particles(), "rate aspect prewarm"),
        (Blur, "radius"),
    ],
)
def test_a_length_stops_at_zero(director, make, names):
    for name in names.split():
        assert overshoot(director, make(), name, 10, 1) == 0, name


def test_each_number_stops_at_its_own_bound(director):
    assert overshoot(director, Rectangle((1, 1)), "size", (10, 10), (2, 8)) == (0, 7)
    assert overshoot(director, Clip((0, 0, 1, 1)), "rect", (8, 0, 8, 8), (0, 0, 2, 10)) == (-4, 0, 0, 11)
    assert overshoot(director, RenderTexture((2, 2)), "background", (0, 99, 0), (250, 9, 10)) == (255, 0, 15)
    assert overshoot(director, Particles(rate=0), "prewarm", 0, MAX_PREWARM - 1) == pytest.approx(MAX_PREWARM)


def test_what_must_stay_above_zero_does(director):
    assert 0 < overshoot(director, director.scene.camera, "zoom", 4, 1) < 1e-6
    assert 0 < overshoot(director, Particles(), "lifespan", 4, 1) < 1e-6
    assert 0 < overshoot(director, Label("a"), "font_size", 16, 1) < 0.01


def test_a_goal_out_of_bounds_is_still_an_error(director):
    with pytest.raises(ValueError, match="radius"):
        overshoot(director, Circle(5), "radius", 5, -1)
