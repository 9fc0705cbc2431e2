import pytest


class Player:
    """Injects what a window would send, and steps."""

    def __init__(self, director):
        self.director, self.inject = director, director.input.inject

    def show(self, widget):
        self.director.scene.overlay.add(widget)
        self.step()
        return widget

    def step(self, dt=0.01):
        self.director.step(dt)

    def press(self, *chords):
        for chord in chords:
            *modifiers, key = chord.split("+")
            if key.startswith("pad_"):
                self.inject("gamepad_down", key=key)
                self.inject("gamepad_up", key=key)
            else:
                self.inject("key_down", key=key, modifiers=modifiers)
                self.inject("key_up", key=key, modifiers=modifiers)
        self.step()

    def type(self, text):
        for character in text:
            self.inject("text", text=character)
        self.step()

    def click(self, target, offset=(0, 0), **fields):
        point = target if isinstance(target, tuple) else target.world_bounds.center + offset
        self.inject("mouse_down", position=point, **fields)
        self.inject("mouse_up", **fields)
        self.step()


@pytest.fixture
def player(open_director):
    return Player(open_director((400, 300)))
