"""Operations on nodes that are made of several, or are a group to the renderer."""

from typing import TypeVar

from benchmarks.operations.base import Fixture, OneKind
from benchmarks.scenarios.base import scatter
from tandem2d import Circle, Director, Group, Light, Lighting, LinearGradient, Node, Parallax, Sprite, View, ui

Parent = TypeVar("Parent", bound=Node)
_SIZES = (10, 100, 1_000)


class Composites(OneKind):
    sizes = _SIZES

    def _with_sprite(self, parent: Parent) -> Parent:
        parent.add(Sprite(self.textures[0]))
        return parent

    def parallax(self, frame: int) -> None:
        """`Parallax` layers: pan the camera"""
        self._all(lambda: self._with_sprite(Parallax(0.5)))
        self.director.scene.camera.x = frame % 2

    def gradient(self, frame: int) -> None:
        """move a `LinearGradient`"""
        for gradient in self._all(lambda: LinearGradient(Circle(4), ["red", "blue"])):
            gradient.x += frame % 2 - 0.5

    def fade(self, frame: int) -> None:
        """set a group's `opacity`"""
        for group in self._all(lambda: self._with_sprite(Group())):
            group.opacity = 100 + frame % 2

    def view(self, frame: int) -> None:
        """pan a view's camera"""
        for view in self._all(lambda: View(self._with_sprite(Node()), (16, 16))):
            view.camera.x = 1 + frame % 2

    def button(self, frame: int) -> None:
        """set a button's `text`"""
        for button in self._all(lambda: ui.Button()):
            button.text = str(frame)

    def progress(self, frame: int) -> None:
        """set a progress bar's `value`"""
        for bar in self._all(lambda: ui.ProgressBar()):
            bar.value = 0.25 + frame % 2 / 2


class Lights(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.root.add(Lighting((25, 25, 50)))
        self.lights = [self.root.add(Light(20, position=place)) for place in scatter(count).tolist()]

    def light(self, frame: int) -> None:
        """move a `Light`, with no casters"""
        for light in self.lights:
            light.x += frame % 2 - 0.5
