"""Takes each event to its handlers: a pointer's to the node under it, the rest to every running node."""

import dataclasses
import itertools
from collections import deque
from collections.abc import Callable, Iterable

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Affine, Vec2
from logic_proc.events import listeners
from logic_proc.events.event import HOVER_EVENTS, PRESS_EVENTS, WHEEL_EVENTS, Event
from logic_proc.input.claims import Claimant
from logic_proc.input.picking import Hit, Picker, into_view
from logic_proc.input.state import Input
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene, world_root
from logic_proc.store.process import process, table

# A hand is never quite still: a press that strays by less than this many pixels is no drag.
_CLICK_SLACK = 4
# A node that has gone this far along with the pointer was carried by it, whichever code moved it.
_CARRIED = 24
_LOOK_AHEAD = 63  # moves that share one pass over a batch's rows


@dataclasses.dataclass
class _Press:
    hit: Hit
    start: Vec2
    node_start: Vec2 | None  # in the node's world
    is_drag: bool = False


class Dispatcher:
    def __init__(self, input: Input, current_scene: Callable[[], Scene], running: RunningNodes) -> None:
        self._input, self._current_scene, self._running = input, current_scene, running
        self._claimant: Claimant | None = None
        # These outlast a handler's exception, so that no event is lost. An event waits with its scope, if it has one.
        self._unoffered: deque[Event] = deque()
        self._waiting: deque[tuple[Event, Node | None]] = deque()
        self._scope: Node | None = None  # of the event that is being routed
        self._presses: dict[str, _Press] = {}  # by mouse button
        self._modifiers: frozenset[str] = frozenset()  # as of the last event
        self._hovered = Hit()
        self._is_over_window = False
        self._pickers: dict[frozenset[str], tuple[object, Picker]] = {}
        self.close_accepted = False

    @property
    def wants_text(self) -> bool:
        """Whether anything would hear what is typed."""
        nodes = listeners.nodes_listening(["text"])
        return self._input.t2d_wants_text or any(self._running.has(node.t2d_slot) for node in nodes)

    def dispatch(self, dt: float) -> None:
        if (claimant := self._own_claimant()) is None:
            if not (self._input.t2d_events or self._waiting or self._is_over_window):
                return
            self._waiting += [(event, None) for event in self._input.t2d_events]
        else:
            self._offer(claimant)
            claimant.advance(dt)
        try:
            while self._waiting:
                event, self._scope = self._waiting.popleft()
                event.world_position = self._in_world_of(Hit(), event.position)
                self._modifiers = event.modifiers
                self._route(event)
            if self._is_over_window and (self._hovered.node is not None or listeners.anyone_listens(HOVER_EVENTS)):
                # Nodes move under a still pointer too.
                self._scope = None if claimant is None else claimant.pointer_scope
                self._hover(self._pick(HOVER_EVENTS, self._input.mouse), self._input.mouse)
        finally:
            self._pickers.clear()
            self._scope = None

    def finish_step(self) -> None:
        if (claimant := self._own_claimant()) is not None:
            claimant.finish_step()

    def _own_claimant(self) -> Claimant | None:
        if self._claimant is None and Claimant.kind is not None:
            self._claimant = Claimant.kind(self._input, self._current_scene, self._running)
        return self._claimant

    def _offer(self, claimant: Claimant) -> None:
        """All of a step's events, before any handler runs, so that one which polls sees nothing that is a widget's."""
        self._unoffered += self._input.t2d_events
        for_game = self._input.t2d_take_away(claimant.takes_gamepads) if claimant.takes_keys else []
        if not (self._unoffered or for_game):
            return
        self._waiting += [(event, None) for event in for_game]
        try:
            while self._unoffered:
                event = self._unoffered.popleft()
                if (scope := claimant.claim(event)) is not None:
                    self._waiting.append((event, scope))
                if (left := self._input.t2d_leave_to_game(event, scope is not None)) is not None:
                    self._waiting.append((left, None))
                    for_game.append(left)
                claimant.act()
        finally:
            self._input.t2d_show_only(for_game)

    def _listening(self, events: Iterable[str]) -> list[Node]:
        nodes, scope = listeners.nodes_listening(events), self._scope
        return nodes if scope is None else [node for node in nodes if any(each is scope for each in node.t2d_lineage())]

    def _route(self, event: Event) -> None:
        match event.type:
            case "mouse_down":
                hit = self._pick(PRESS_EVENTS, event.position)
                self._presses[event.key] = _Press(
                    hit, event.position, None if hit.node is None else hit.node.to_world((0, 0))
                )
                self._point(event, hit)
            case "mouse_up":
                under = self._pick(PRESS_EVENTS, event.position)
                press = self._presses.pop(event.key, None) or _Press(Hit(None, under.views), event.position, None)
                is_click = (
                    press.hit.node is under.node and not press.is_drag and not self._has_carried(press, event.position)
                )
                self._point(event, under if press.hit.node is None and under.node is not None else press.hit)
                if is_click and self._input.focused:
                    self._point(dataclasses.replace(event, type="click", stopped=False), under)
            case "mouse_move":
                self._is_over_window = True
                self._hover(self._pick(HOVER_EVENTS, event.position), event.position)
                self._point(event, self._hovered)
                for button, press in list(self._presses.items()):
                    self._drag(press, dataclasses.replace(event, type="drag", key=button, stopped=False))
            case "wheel":
                self._point(event, self._pick(WHEEL_EVENTS, event.position))
            case _:
                if event.type == "mouse_away":
                    self._is_over_window = False
                    self._hover(Hit(), event.position)
                # Chosen first, or the key that closes a pause menu would reach the game that it resumes.
                chosen = [node for node in self._listening([event.type]) if self._running.has(node.t2d_slot)]
                for node in reversed(chosen):
                    if self._running.has(node.t2d_slot):
                        listeners.deliver(node, event)
                if self._scope is None:
                    listeners.deliver(self._input, event)
                self.close_accepted |= event.type == "close" and not event.stopped

    def _drag(self, press: _Press, event: Event) -> None:
        node = press.hit.node
        is_taken = self._point(event, press.hit) or (node is not None and listeners.wants(node, event))
        press.is_drag |= is_taken and event.position.distance_to(press.start) >= _CLICK_SLACK
        press.is_drag = press.is_drag or self._has_carried(press, event.position)

    def _has_carried(self, press: _Press, pointer: Vec2) -> bool:
        if press.hit.node is None or press.node_start is None or pointer.distance_to(press.start) < _CARRIED:
            return False
        hand = self._in_world_of(press.hit, pointer).distance_to(self._in_world_of(press.hit, press.start))
        return press.hit.node.to_world((0, 0)).distance_to(press.node_start) >= hand / 2

    def _pick(self, events: frozenset[str], point: Vec2) -> Hit:
        if not (listeners.anyone_listens(events) or process.views):
            return Hit()
        # A handler may change the scene, the tree or the listeners, and the picker is then out of date.
        scene = self._current_scene()
        state = table.tree_version, process.listening_version, scene.t2d_slot, id(self._scope)
        if events not in self._pickers or self._pickers[events][0] != state:
            self._pickers[events] = state, Picker(scene, self._running, self._listening(events))
        upcoming = itertools.islice(self._waiting, _LOOK_AHEAD if events is HOVER_EVENTS else 0)
        hit = self._pickers[events][1].topmost(point, (event.position for event, _ in upcoming))
        return Hit() if hit.node is None and self._scope is not None else hit

    def _in_world_of(self, hit: Hit, point: Vec2) -> Vec2:
        if hit.views:
            return hit.views[-1].camera.screen_to_world(self._in_view(hit, point))
        scene = self._current_scene()
        is_in_overlay = hit.node is not None and any(each is scene.overlay for each in hit.node.t2d_lineage())
        return point if is_in_overlay else scene.camera.screen_to_world(point)

    def _in_view(self, hit: Hit, point: Vec2) -> Vec2:
        """From the screen to the pixels of the innermost view."""
        scene, outer = self._current_scene(), None
        to_screen = scene.camera.t2d_transform() if world_root(hit.views[0]) is scene else Affine()
        for view in hit.views:
            to_screen @= (Affine() if outer is None else outer.camera.t2d_transform()) @ into_view(view, outer)
            outer = view
        try:
            return Vec2(*to_screen.unapply(*point))
        except ZeroDivisionError:  # it was scaled to nothing during a drag
            return point

    def _point(self, event: Event, hit: Hit) -> bool:
        """Says whether the event steered a camera."""
        scene, node, view = self._current_scene(), hit.node, hit.views[-1] if hit.views else None
        event.node, event.view, event.world_position = node, view, self._in_world_of(hit, event.position)
        if node is not None and self._running.has(node.t2d_slot):
            listeners.deliver(node, event)
        if self._scope is not None:
            return False
        listeners.deliver(self._input, event)
        if event.stopped or not (node is None or node is scene or node is scene.overlay or node is view):
            return False
        if view is None:
            return scene.camera.t2d_steer(event)
        position = self._in_view(hit, event.position)
        delta = position - self._in_view(hit, event.position - event.delta) if event.type == "drag" else event.delta
        steers = self._running.has(view.t2d_slot)
        return steers and view.camera.t2d_steer(dataclasses.replace(event, position=position, delta=delta))

    def _hover(self, hit: Hit, position: Vec2) -> None:
        left, self._hovered = self._hovered, hit
        if hit.node is not left.node:
            for kind, each in (("mouse_leave", left), ("mouse_enter", hit)):
                if each.node is not None:
                    event = Event(kind, position=position, world_position=self._in_world_of(each, position))
                    event.node, event.view = each.node, each.views[-1] if each.views else None
                    event.modifiers = self._modifiers
                    listeners.deliver(each.node, event)
                    listeners.deliver(self._input, event)
