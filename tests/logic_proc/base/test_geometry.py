import operator

import numpy as np
import pytest

from tandem2d import Rect, Vec2

OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
PAIRS = [Vec2(3, 4), (3, 4), [3.0, 4.0], np.array([3, 4]), np.float32([3, 4]), np.arange(1, 7).reshape(3, 2)]
NUMBERS = [2, 2.5, np.float32(2), np.int64(2), np.array(2.0)]
NONSENSE = ["ab", b"ab", None, (1, 2, 3), (), [(1, 2), (3, 4)], (Vec2(1, 2),) * 2, {1, 2}, Rect(1, 2, 3, 4)]


@pytest.mark.parametrize("combine", OPERATORS)
def test_arithmetic_on_a_vec2_is_numpys_or_a_type_error(combine):
    vector, takes_numbers = Vec2(7, 2), combine not in (operator.add, operator.sub)
    for other in PAIRS + NUMBERS * takes_numbers:
        np.testing.assert_allclose(combine(vector, other), combine(np.array(vector), other), 1e-6)
        np.testing.assert_allclose(combine(other, vector), combine(other, np.array(vector)), 1e-6)
        assert isinstance(combine(vector, other), Vec2) == (np.ndim(other) < 2)
    for other in NONSENSE + [2] * (not takes_numbers):
        for operands in (vector, other), (other, vector):
            with pytest.raises(TypeError):
                combine(*operands)


@pytest.mark.parametrize("combine", [*OPERATORS, operator.iadd, operator.imul])
def test_a_rect_has_no_arithmetic(combine):
    for other in 2, (1, 1), Vec2(1, 1), Rect(1, 1, 2, 2):
        for operands in (Rect(0, 0, 4, 4), other), (other, Rect(0, 0, 4, 4)):
            with pytest.raises(TypeError):
                combine(*operands)


def test_vec2_helpers():
    v = Vec2(3, 4)
    assert (v.distance_to((6, 8)), v.dot((2, 1)), Vec2(1, 0).cross((0, 2))) == (5, 10, 2)
    assert [v.lerp((5, 0), fraction) for fraction in (0, 0.5, 1, 2)] == [v, (4, 2), (5, 0), (7, -4)]
    assert (v.reflected((0, -9)), v.reflected((1, 1))) == ((3, -4), pytest.approx((-4, -3)))
    assert (v.limited(10), v.limited(2.5), Vec2(0, 0).limited(0)) == (v, pytest.approx((1.5, 2)), (0, 0))
    assert (v.moved_toward((3, 9), 2), v.moved_toward((3, 9), 7), v.moved_toward(v, 1)) == ((3, 6), (3, 9), v)
    with pytest.raises(ValueError, match="length"):
        v.limited(-1)


def test_rect_helpers():
    box = Rect.from_center((3, 4), (4, 2))
    assert (box, box.size, box.moved((1, -1))) == ((1, 3, 4, 2), (4, 2), (2, 2, 4, 2))
    assert (box.inflated(2), box.inflated((-2, -9))) == ((0, 2, 6, 4), (2, 4, 2, 0))
    assert (box.union((4, 0, 3, 4)), box.intersection((4, 0, 3, 4))) == ((1, 0, 6, 5), (4, 3, 1, 1))
    assert box.intersection((5, 3, 1, 1)) is None
    assert [box.clamped(bounds) for bounds in ((0, 0, 9, 9), (2, -5, 9, 9), (10, 0, 2, 9))] == [
        box,
        (2, 2, 4, 2),
        (9, 3, 4, 2),
    ]
    assert (box.nearest_point((9, 0)), box.nearest_point((2, 4))) == ((5, 3), (2, 4))
