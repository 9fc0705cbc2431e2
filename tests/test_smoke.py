from tandem2d import Rectangle


def test_a_rectangle_is_drawn(director):
    director.scene.add(Rectangle((8, 8), position=(4, 4), color=(255, 0, 0)))
    director.step()
    assert director.screenshot()[-1, 0].tolist() == [255, 0, 0, 255]
