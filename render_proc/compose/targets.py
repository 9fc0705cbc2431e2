"""Targets: decides which must be drawn again, and draws each before whatever samples it."""

from dataclasses import dataclass, field

from render_proc.backends.interface import Failures
from render_proc.compose.images import Image, Images
from render_proc.compose.painter import Painter
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan, Planner
from render_proc.pipeline.viewport import IDENTITY, WHITE, Viewport
from shm.protocol.errors import DrawError
from shm.protocol.rows import HIDDEN


@dataclass(eq=False)
class _Target:
    plan: Plan | None = None
    settings: object = None
    wipes: int | None = None
    is_stale: bool = True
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

    @property
    def plans(self) -> list[Plan]:
        return [target.plan for target in self._targets.values() if target.plan is not None]

    @property
    def uncleared(self) -> list[int]:
        return [image.index for image in self._targets if self._mirror.settings_of(image.target)["keep"]]

    def plan(self) -> None:
        # A target that is collected while logic puts a frame together loses its node a frame before its image.
        images = (image for image in self._images.targets.values() if self._mirror.is_group(image.target))
        self._targets = {image: self._targets.get(image) or _Target() for image in images}
        changed, flags = self._mirror.catalog.changed, self._mirror.nodes["flags"]
        for image, target in self._targets.items():
            slot, before = image.target, target.plan
            viewport = before.viewport if before else Viewport(IDENTITY, (0, 0, *image.size), WHITE)
            target.plan = None if int(flags[slot]) & HIDDEN else self._planner.plan(slot, viewport, before)
            if target.plan is not None and not (target.plan.changed or changed):
                continue
            settings, target.settings = target.settings, self._mirror.settings_of(slot)
            used = self._planner.resources_of(target.plan) if target.plan else set()
            target.samples = {self._images.targets[index] for index in used if index in self._images.targets}
            target.is_stale |= settings is not target.settings or not used.isdisjoint(changed)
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
        backend, painted = self._painter.backend, set[Image]()
        for image in self._in_order():
            target = self._targets[image]
            if image.is_primed:
                image.is_primed, target.wipes = False, self._mirror.settings_of(image.target)["wipes"]
            if image.is_restored:
                image.is_restored = target.is_stale = False
                target.wipes = self._mirror.settings_of(image.target)["wipes"]
                continue
            if not target.is_stale and painted.isdisjoint(target.samples):
                continue
            surface, settings = backend.target_surface(image.index), self._mirror.settings_of(image.target)
            if not settings["keep"] or settings["wipes"] != target.wipes:
                backend.clear(surface, (0, 0, *image.size), settings["background"])
            if target.plan is not None and image not in self._in_cycles:
                self._painter.paint(target.plan, surface)
            backend.finish_image(image.index)
            target.is_stale, target.wipes = False, settings["wipes"]
            painted.add(image)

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
