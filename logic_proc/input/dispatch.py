"""Takes each event to its handlers: a pointer's to the node under it, the rest to every running node."""

import dataclasses
from collections import deque
from collections.abc import Callable

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Vec2
from logic_proc.events import listeners
from logic_proc.events.event import HOVER_EVENTS, PRESS_EVENTS, WHEEL_EVENTS, Event
from logic_proc.input.picking import Picker
from logic_proc.input.state import Input
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene
from logic_proc.store.process import process, table

# A hand is never quite still: a press that pans the camera by less than this many pixels is still a click.
_CLICK_SLACK = 4


class Dispatcher:
    def __init__(self, input: Input, current_scene: Callable[[], Scene], running: RunningNodes) -> None:
        self._input, self._current_scene, self._running = input, current_scene, running
        self._waiting: deque[Event] = deque()  # outlasts a handler's exception, so that no event is lost
        self._pressed: dict[str, Node | None] = {}  # by mouse button: the node that it went down on
        self._panned: dict[str, float] = {}  # by mouse button: how far its press has dragged the camera
        self._hovered: Node | None = None
        self._is_over_window = False
        self._pickers: dict[frozenset[str], tuple[object, Picker]] = {}
        self.close_accepted = False

    def dispatch(self) -> None:
        self._waiting += self._input.events
        try:
            while self._waiting:
                event = self._waiting.popleft()
                event.world_position = self._in_world_of(None, event.position)
                self._route(event)
            if self._is_over_window:
                self._hover(self._pick(HOVER_EVENTS, self._input.mouse))  # nodes move under a still pointer too
        finally:
            self._pickers.clear()

    def _route(self, event: Event) -> None:
        match event.type:
            case "mouse_down":
                self._pressed[event.key] = self._pick(PRESS_EVENTS, event.position)
                self._panned[event.key] = 0.0
                self._point(event, self._pressed[event.key])
            case "mouse_up":
                pressed, under = self._pressed.pop(event.key, None), self._pick(PRESS_EVENTS, event.position)
                self._point(event, under if pressed is None else pressed)
                if pressed is under and self._input.focused and self._panned.pop(event.key, 0) < _CLICK_SLACK:
                    self._point(dataclasses.replace(event, type="click", stopped=False), under)
            case "mouse_move":
                self._is_over_window = True
                self._hover(self._pick(HOVER_EVENTS, event.position))
                self._point(event, self._hovered)
                for button, node in list(self._pressed.items()):
                    self._point(dataclasses.replace(event, type="drag", key=button, stopped=False), node)
            case "wheel":
                self._point(event, self._pick(WHEEL_EVENTS, event.position))
            case _:
                if event.type == "mouse_away":
                    self._is_over_window = False
                    self._hover(None)
                # Chosen first, or the key that closes a pause menu would reach the game that it resumes.
                chosen = [node for node in listeners.nodes_listening([event.type]) if self._running.has(node.t2d_slot)]
                for node in reversed(chosen):
                    if self._running.has(node.t2d_slot):
                        listeners.deliver(node, event)
                listeners.deliver(self._input, event)
                self.close_accepted |= event.type == "close" and not event.stopped

    def _pick(self, events: frozenset[str], point: Vec2) -> Node | None:
        if not listeners.anyone_listens(events):
            return None
        # A handler may change the tree, the listeners or the camera, and the picker is then out of date.
        scene = self._current_scene()
        state = table.tree_version, process.listening_version, scene.camera.t2d_transform()
        if events not in self._pickers or self._pickers[events][0] != state:
            listening = listeners.nodes_listening(events)
            points = [point, *(event.position for event in self._waiting)]
            self._pickers[events] = state, Picker(scene, self._running, listening, points)
        return self._pickers[events][1].topmost(point)

    def _in_world_of(self, node: Node | None, point: Vec2) -> Vec2:
        scene = self._current_scene()
        is_in_overlay = node is not None and any(each is scene.overlay for each in node.t2d_lineage())
        return point if is_in_overlay else scene.camera.screen_to_world(point)

    def _point(self, event: Event, node: Node | None) -> None:
        scene = self._current_scene()
        event.node, event.world_position = node, self._in_world_of(node, event.position)
        if node is not None and self._running.has(node.t2d_slot):
            listeners.deliver(node, event)
        listeners.deliver(self._input, event)
        is_free = not event.stopped and (node is None or node is scene or node is scene.overlay)
        if is_free and scene.camera.t2d_steer(event) and event.type == "drag":
            self._panned[event.key] += event.delta.length

    def _hover(self, node: Node | None) -> None:
        if node is not self._hovered:
            left, self._hovered = self._hovered, node
            position = self._input.mouse
            for kind, each in (("mouse_leave", left), ("mouse_enter", node)):
                if each is not None:
                    event = Event(kind, position=position, world_position=self._in_world_of(each, position), node=each)
                    listeners.deliver(each, event)
                    listeners.deliver(self._input, event)
