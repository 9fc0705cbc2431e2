"""The Director's scenes. The top one runs and shows; the rest wait as they were."""

import functools
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from logic_proc.base.interrupts import LibraryUninterrupted, call_interruptibly
from logic_proc.director.transitions import Transition
from logic_proc.events import listeners
from logic_proc.events.event import Event
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.scene import Scene
from logic_proc.nodes.shapes import Rectangle
from logic_proc.nodes.sweeper import sweeper
from logic_proc.store.interfaces import DirectorState


class _Change(NamedTuple):
    transition: Transition
    old_scene: Scene
    old: Clip
    new: Clip
    curtain: Rectangle


class SceneStack:
    def __init__(self, size: tuple[int, int]) -> None:
        self.root = Layer()
        self.state = DirectorState(self.root.t2d_slot, size=size)
        self._size = size
        self._scenes = [Scene()]
        self._change: _Change | None = None
        self._elapsed = 0.0
        self._hooks: deque[Callable[[], None]] = deque()
        self._is_in_hook = False
        self.root.add(self.top.t2d_screen)
        self.fit(size)

    @property
    def top(self) -> Scene:
        return self._scenes[-1]

    def fit(self, size: tuple[int, int]) -> None:
        self._size = self.state.size = size
        self.top.camera.t2d_fit(size)
        self.advance(0.0)

    def replace(self, scene: Scene, transition: Transition | None) -> None:
        if scene is not self.top:
            self._switch([*self._scenes[:-1], self._checked(scene)], transition)

    def push(self, scene: Scene, transition: Transition | None) -> None:
        self._switch([*self._scenes, self._checked(scene)], transition)

    def pop(self, transition: Transition | None) -> Scene:
        if len(self._scenes) == 1:
            raise IndexError("there is no scene beneath this one to return to")
        popped = self.top
        self._switch(self._scenes[:-1], transition)
        return popped

    def _checked(self, scene: Scene) -> Scene:
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, not {scene!r}")
        if not hasattr(scene, "t2d_screen"):
            raise TypeError(f"{type(scene).__name__}.__init__ must call super().__init__()")
        if any(scene is each for each in self._scenes):
            raise ValueError(f"{scene!r} is already on the stack of scenes")
        return scene

    def _switch(self, scenes: list[Scene], transition: Transition | None) -> None:
        if not isinstance(transition, Transition | None):
            raise TypeError(f"expected a transition such as Fade() or Slide(), not {transition!r}")
        with LibraryUninterrupted():
            self._show(scenes, transition)
            self.call_hooks()

    def _show(self, scenes: list[Scene], transition: Transition | None) -> None:
        old, self._scenes = self.top, scenes
        self.state.covered = tuple(scene.t2d_screen.t2d_slot for scene in scenes[:-1])
        self._settle()
        if transition is not None and transition.duration:
            clips = Clip((0, 0, *self._size), paused=True), Clip((0, 0, *self._size))
            self._change = _Change(transition, old, *clips, Rectangle(self._size, anchor=(0, 0), visible=False))
            self._elapsed = 0.0
            for clip, scene in zip(clips, (old, self.top), strict=True):
                self.root.add(clip).add(scene.t2d_screen)
            self.root.add(self._change.curtain)
        self.fit(self._size)
        for scene, hook, event in ((old, old.on_exit, "exit"), (self.top, self.top.on_enter, "enter")):
            self._hooks += hook, functools.partial(listeners.deliver, scene, Event(event))
        if self._change is None:
            self._let_go(old)

    def _let_go(self, scene: Scene) -> None:
        if not any(scene is each for each in self._scenes):
            sweeper.look_soon(scene)

    def call_hooks(self) -> None:
        """In the order of the changes, even if a hook makes another. After an exception, the rest keep their turn."""
        if self._hooks and not self._is_in_hook:
            self._is_in_hook = True
            try:
                while self._hooks:
                    call_interruptibly(self._hooks.popleft())
            finally:
                self._is_in_hook = False

    def advance(self, dt: float) -> None:
        if self._change is not None:
            transition, _, old, new, curtain = self._change
            self._elapsed += dt
            if self._elapsed >= transition.duration - 1e-9:
                self._settle()
            else:
                old.rect = new.rect = (0, 0, *self._size)
                curtain.size = self._size
                transition.t2d_arrange(old, new, curtain, self._elapsed / transition.duration)

    def _settle(self) -> None:
        """Show the top scene alone."""
        if self._change is not None:
            self._change.old_scene.t2d_screen.detach()
            self._let_go(self._change.old_scene)
            self._change = None
        for child in self.root.children:
            child.detach()
        self.root.add(self.top.t2d_screen)
