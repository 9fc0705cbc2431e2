"""CustomDraw: a user's GL code in the render process."""

import copy
import subprocess
import sys

import numpy as np
import pytest

from tandem2d import Clip, CustomDraw, CustomDrawError, Group, Node, Rectangle, RenderTexture, Sprite
from tests.support.compositor import drawn
from tests.support.random_scenes import SIZE, RandomScene

pytestmark = pytest.mark.gl

FILLS = """from OpenGL import GL

class Fill:
    def draw(self, frame):
        GL.glClearColor({}, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
"""


def box(size, **attributes):
    return CustomDraw("tests.support.custom_classes:Box", {"size": size}, **attributes)


@pytest.mark.parametrize("holder", [Node, lambda: Group(opacity=150), lambda: Clip((0, 0, 30, 64)), "target"])
def test_it_draws_in_its_place_with_its_transform_and_colour(director, holder):
    def picture(make):
        for child in director.scene.children:
            child.detach()
        parent = director.scene.add(RenderTexture((50, 60)) if holder == "target" else holder())
        if holder == "target":
            director.scene.add(Sprite(parent.texture, anchor=(0, 0)))
        parent.add(Rectangle((20, 20), position=(20, 20), color=(0, 0, 255)))
        parent.add(Rectangle((8, 8), position=(30, 20), color=(0, 255, 0), z=1))
        turned = parent.add(Node(position=(20, 30), rotation=90, scale=2, color=(255, 200, 255)))
        turned.add(make((7, 10), x=1, color=(255, 255, 0), opacity=200))
        return drawn(director)

    director.scene.camera.x += 3
    assert np.abs(picture(box) - picture(lambda size, **rest: Rectangle(size, anchor=(0, 0), **rest))).max() <= 1


def test_params_follow_changes_and_copies_have_their_own(director):
    node = director.scene.add(box(np.array([4.0, 5.0])))
    assert np.count_nonzero(drawn(director)[..., 0]) == 20
    node.params["size"][0] = 6
    assert np.count_nonzero(drawn(director)[..., 0]) == 30
    twin = director.scene.add(copy.copy(node))
    twin.x, twin.params["size"] = 20, (2, 2)
    assert np.count_nonzero(drawn(director)[..., 0]) == 34
    node.params["size"] = object()
    with pytest.raises(TypeError, match="cannot cross"):
        director.step()
    node.params["size"], node.visible = (1, 1), False
    assert np.count_nonzero(drawn(director)[..., 0]) == 4


def test_the_state_that_it_leaves_changes_nothing(open_director):
    def history(name):
        director = open_director(SIZE)
        scene, pictures = RandomScene(director.scene, 1, groups=True, shapes=True), []
        for parent in (director.scene, *scene.targets, *scene.nodes):
            parent.add(CustomDraw(f"tests.support.custom_classes:{name}"))
        for _ in range(3):
            pictures += [drawn(director), scene.targets[0].read()]
            scene.change(30)
        return [picture.tobytes() for picture in pictures]

    assert history("Untidy") == history("Idle")


def test_an_exception_arrives_with_its_traceback_and_the_rest_is_drawn(director):
    node = director.scene.add(CustomDraw("tests.support.custom_classes:Divides", {"by": 0}))
    director.scene.add(Rectangle((8, 8)))
    with pytest.raises(CustomDrawError, match=r'(?s)custom_classes.py", line \d+, in draw.*ZeroDivisionError'):
        drawn(director)
    assert drawn(director)[0, 0, 0] == 255
    node.params["by"] = "x"
    with pytest.raises(CustomDrawError, match="TypeError"):
        drawn(director)


@pytest.mark.parametrize(
    ("target", "cause"), [("no_such:Box", "No module named"), ("tests.support.custom_classes:Bx", "'Bx'")]
)
def test_a_missing_class_is_named(director, target, cause):
    director.scene.add(CustomDraw(target))
    with pytest.raises(CustomDrawError, match=f"(?s){target}.*{cause}"):
        drawn(director)


def test_close_is_called_when_the_node_goes_and_its_exception_arrives(director, tmp_path):
    director.scene.add(CustomDraw("tests.support.custom_classes:Box", {"size": (1, 1), "log": str(tmp_path / "log")}))
    director.scene.add(CustomDraw("tests.support.custom_classes:Divides", {"by": -1}))
    drawn(director)
    director.scene.children[0].detach()
    drawn(director)
    assert (tmp_path / "log").read_text() == "closed"
    director.scene.children[0].detach()
    with pytest.raises(CustomDrawError, match="cannot close"):
        drawn(director)


def test_each_script_gets_the_module_beside_it(shared_renderer, tmp_path):
    # One renderer serves both, and `wave` is also a module of the standard library.
    for folder, color in ((tmp_path / "a b", "1, 0, 0"), (tmp_path / "二", "0, 1, 0")):
        folder.mkdir()
        (folder / "wave.py").write_text(FILLS.format(color))
        (folder / "game.py").write_text(
            "from tandem2d import CustomDraw, Director\n"
            f"with Director((8, 8), connect={shared_renderer.start()!r}) as director:\n"
            "    director.scene.add(CustomDraw('wave:Fill'))\n"
            "    director.step()\n"
            "    print(*director.screenshot()[0, 0, :3] // 255, sep=', ')\n"
        )
        result = subprocess.run([sys.executable, folder / "game.py"], capture_output=True, text=True, cwd=tmp_path)
        assert (result.stdout.strip(), result.stderr) == (color, "")


def test_bad_params_are_an_error_only_while_it_can_show(director):
    node = director.scene.add(box((9, 9)))
    node.params["size"] = object()
    with pytest.raises(TypeError, match="cannot cross"):
        director.step()
    node.detach()
    assert not drawn(director)[..., :3].any()
