"""Targets: decides which must be drawn again, and draws each before whatever samples it."""

from dataclasses import dataclass, field
from typing import Any

from render_proc.backends.interface import Failures
from render_proc.compose.images import Image, Images
from render_proc.compose.painter import Painter
from render_proc.pipeline.mirror import IS_GROUP, IS_HIDDEN, Mirror
from render_proc.pipeline.planner import Plan, Planner
from render_proc.pipeline.viewport import IDENTITY, WHITE, Viewport
from shm.protocol.errors import DrawError


@dataclass(eq=False)
class _Target:
    plan: Plan | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    wipes: int | None = None
    is_stale: bool = True
    nests: bool = False  # whether other groups counted toward its `samples`
    samples: set[Image] = field(default_factory=set)


class Targets:
    def __init__(
        self,
        mirror: Mirror,
        planner: Planner,
        images: Images,
        painter: Painter,
        failures: Failures,
    ) -> None:
        self._mirror, self._planner, self._images, self._painter = mirror, planner, images, painter
        self._failures = failures
        self._targets: dict[Image, _Target] = {}
        self._in_cycles: set[Image] = set()
        self._order: list[tuple[Image, _Target]] | None = None  # to paint in, until what one samples changes

    @property
    def plans(self) -> list[Plan]:
        return [target.plan for target in self._targets.values() if target.plan is not None]

    @property
    def uncleared(self) -> list[int]:
        return [image.index for image in self._targets if self._mirror.settings_of(image.target)["keep"]]

    def plan(self) -> None:
        if not (self._targets or self._images.targets):
            return
        # A target that is collected while logic puts a frame together loses its node a frame before its image.
        traits, slots = self._mirror.traits.data, self._mirror.slots
        images = [
            each for each in self._images.targets.values() if each.target < slots and traits[each.target] & IS_GROUP
        ]
        if images != list(self._targets):
            self._targets, self._order = {image: self._targets.get(image) or _Target() for image in images}, None
        changed = self._mirror.catalog.changed
        for image, target in self._targets.items():
            slot, before = image.target, target.plan
            viewport = before.viewport if before else Viewport(IDENTITY, (0, 0, *image.size), WHITE)
            plan = target.plan = None if traits[slot] & IS_HIDDEN else self._planner.plan(slot, viewport, before)
            if (
                plan is None
                or changed
                or (plan.changed and (plan.resources is None or plan.nested_slots or target.nests))
            ):
                self._note_uses(target, slot, before)
            elif plan.changed:
                target.is_stale = True

    def _note_uses(self, target: _Target, slot: int, before: Plan | None) -> None:
        settings, target.settings = target.settings, self._mirror.settings_of(slot)
        used = self._planner.resources_of(target.plan) if target.plan else set()
        samples = {self._images.targets[index] for index in used if index in self._images.targets}
        if samples != target.samples:
            target.samples, self._order = samples, None
        target.nests = bool(target.plan and target.plan.nested)
        target.is_stale |= settings is not target.settings or not used.isdisjoint(self._mirror.catalog.changed)
        target.is_stale |= target.plan.changed if target.plan else before is not None

    def plan_afresh(self) -> None:
        """For a new back end that has been given their pixels. No uncleared one is painted twice for it."""
        stale = [target.is_stale for target in self._targets.values()]
        for target in self._targets.values():
            target.plan = None
        self._planner.forget_places()
        self.plan()
        for target, was_stale in zip(self._targets.values(), stale, strict=True):
            target.is_stale = was_stale

    def paint(self) -> None:
        """Finishing an image may make the back end draw all that it has put off, so that waits until one is sampled."""
        if self._order is None:
            self._order = [(image, self._targets[image]) for image in self._in_order()]
        backend, painted, unfinished = self._painter.backend, set[Image](), set[Image]()
        for image, target in self._order:
            settings = target.settings
            if image.is_primed:
                image.is_primed, target.wipes = False, settings["wipes"]
            if image.is_restored:
                image.is_restored = target.is_stale = False
                target.wipes = settings["wipes"]
                continue
            if not target.is_stale and painted.isdisjoint(target.samples):
                continue
            if not unfinished.isdisjoint(target.samples):
                self._finish(unfinished)
            surface = backend.target_surface(image.index)
            if not settings["keep"] or settings["wipes"] != target.wipes:
                backend.clear(surface, (0, 0, *image.size), settings["background"])
            if target.plan is not None and image not in self._in_cycles:
                self._painter.paint(target.plan, surface)
            target.is_stale, target.wipes = False, settings["wipes"]
            painted.add(image)
            unfinished.add(image)
        self._finish(unfinished)

    def _finish(self, images: set[Image]) -> None:
        while images:
            self._painter.backend.finish_image(images.pop().index)

    def _in_order(self) -> list[Image]:
        order, waiting = [], {image: set(target.samples) for image, target in self._targets.items()}
        while ready := [image for image, needs in waiting.items() if not any(need in waiting for need in needs)]:
            order += ready
            for image in ready:
                del waiting[image]
        for image in waiting.keys() ^ self._in_cycles:
            if image in self._targets:
                self._targets[image].is_stale = True
        if waiting.keys() - self._in_cycles:
            sizes = ", ".join(f"{image.size[0]}x{image.size[1]}" for image in waiting)
            self._failures[0] = DrawError(f"render textures show each other, or themselves, in a cycle: {sizes}")
        self._in_cycles = set(waiting)
        return order + list(waiting)
