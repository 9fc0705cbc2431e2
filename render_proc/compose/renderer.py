"""Renderer: applies frames and draws the result. It holds all that is known of one client's scene."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any, Protocol

from render_proc.backends.interface import Backend, Failures, Surface
from render_proc.compose.decoded_files import DecodedFiles
from render_proc.compose.explain import Explainer
from render_proc.compose.images import Images
from render_proc.compose.lettering import swap_and_undo
from render_proc.compose.painter import Painter
from render_proc.compose.shortcut import Shortcut
from render_proc.compose.targets import Targets
from render_proc.pipeline import catalog as kinds
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.interpolate import Interpolator
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import MAX_GROUP_DEPTH, Plan, Planner
from render_proc.pipeline.stopwatch import Stopwatch
from render_proc.pipeline.viewport import IDENTITY, WHITE, Viewport
from shm.protocol.errors import DrawError, ProtocolError, Tandem2dError
from shm.protocol.joint import COUNTS
from shm.protocol.rows import NODES
from shm.protocol.wire import SETTINGS_COMMANDS, Command, Frame

_ONE_PIXEL = Viewport(IDENTITY, (0, 0, 1, 1), WHITE)


class BackendSource(Protocol):
    def open(self, mirror: Mirror, failures: Failures, memory: MemoryLimit) -> Backend: ...

    def move_to_gl(self) -> str | None:
        """Make `open` give GL from now on, or return why it cannot."""


class Renderer:
    def __init__(
        self,
        options: dict[str, Any],
        backends: BackendSource,
        stopwatch: Stopwatch,
        memory: MemoryLimit,
        files: DecodedFiles,
    ) -> None:
        self._stopwatch, self._backends, self._memory = stopwatch, backends, memory
        self._failures: Failures = {}
        self._catalog = Catalog()
        self.mirror = Mirror(self._catalog)
        self.planner = Planner(self.mirror, stopwatch, memory, options)
        self.interpolator, self._interpolates = Interpolator(self.mirror), options["interpolate"]
        self.backend = backends.open(self.mirror, self._failures, memory)
        self.images = Images(self._catalog, self.backend, self._failures, files)
        self._painter = Painter(self.mirror, self.backend, self._size_for)
        self._targets = Targets(self.mirror, self.planner, self.images, self._painter, self._failures)
        self._screen_plan: Plan | None = None
        self.shortcut = Shortcut(self.mirror, options["batching"], options["reorder"])
        self._shortcut_counts: list[int] | None = None  # of the frame, if it was drawn that way
        self._was_too_deep = False
        self._refused: set[int] = set()
        self.cores = 1  # that drawing may keep busy

    @contextlib.contextmanager
    def lettered(self, lettering: Frame) -> Iterator[None]:
        self.shortcut.end()
        swap, undo = swap_and_undo(self.mirror, lettering)
        self._apply_commands(swap)
        self.mirror.apply(swap)
        self.images.upload_files(wait=True)
        yield
        self.mirror.apply(undo)
        self._apply_commands(undo)

    def _apply_commands(self, frame: Frame) -> None:
        for command in frame.commands:
            if command.name == "release":
                self._release(self._catalog.index_of(command.resource))
            elif command.name == "patch":
                index = self._catalog.index_of(command.resource, kinds.IMAGE)
                self.images.patch(index, command.fields["rect"], command.blob)
            elif command.name not in SETTINGS_COMMANDS:
                self._define(command)

    def apply(self, frame: Frame) -> None:
        if frame.commands or not self.mirror.has_shape_of(frame):
            self.shortcut.end()
        self._apply_commands(frame)
        if self._interpolates:
            uncleared = [top for top in self._targets.plans if top.settings["keep"]]
            self.interpolator.apply(frame, [plan.slot for top in uncleared for plan in top.with_nested()])
        else:
            self.mirror.apply(frame)
        if self.backend.programs_for_gl - self._refused and (
            frame.commands or any(record.table == NODES for record in frame.rows)
        ):
            self._serve_programs_for_gl()
        self._stopwatch.lap("apply")

    def take_stored_rows(self) -> None:
        """Those of a joint frame, which are in the mirror."""
        self.shortcut.end()
        self.mirror.note_any_change()
        if self.backend.programs_for_gl - self._refused:
            self._serve_programs_for_gl()

    def _serve_programs_for_gl(self) -> None:
        unserved = self.backend.programs_for_gl - self._refused
        self._plan(self._screen_plan.viewport if self._screen_plan else _ONE_PIXEL)
        if not (used := unserved & self._resources_used()):
            return
        if (why_not := self._backends.move_to_gl()) is None:
            self._change_backend()
            return
        for index in used:
            what = "a material's own GLSL" if self._catalog.kinds[index] == kinds.MATERIAL else "a CustomDraw"
            self._failures[index] = DrawError(f"{what} needs the GL back end, but {why_not}")
        self._refused |= used

    def _change_backend(self) -> None:
        old, self.backend = self.backend, self._backends.open(self.mirror, self._failures, self._memory)
        self._painter.backend, self._screen_plan = self.backend, None
        self.images.move_to(self.backend)
        old.close()
        for index in self._catalog.fields:
            if self._catalog.kinds[index] in (kinds.MATERIAL, kinds.CUSTOM_CALL):
                self.backend.define_program(index)
        self.mirror.measure_again()
        self.planner.begin()
        self._targets.plan_afresh()

    def _define(self, command: Command) -> None:
        index = self._catalog.define(command)
        match command.name:
            case "image":
                self.images.define(index, command.fields, command.blob)
            case "region":
                self.images.define_region(index, command.fields)
            case "material" | "custom":
                self.backend.define_program(index)

    def _release(self, index: int) -> None:
        match self._catalog.kinds[index]:
            case kinds.IMAGE:
                self.images.release(index)
            case kinds.REGION:
                self.images.release_region(index, self._catalog.fields[index])
            case kinds.MATERIAL | kinds.CUSTOM_CALL:
                self.backend.release_program(index)
        self._failures.pop(index, None)
        self._refused.discard(index)
        self._catalog.release(index)

    def draw(self, screen: Surface | None, size: tuple[int, int] = (1, 1), snap: bool = False) -> None:
        """Bring the targets up to date, then draw the logical `size` over all of `screen`, if there is one."""
        self.shortcut.look_with((screen and weakref.ref(screen), size, snap, self.planner.correction))
        if self.shortcut.redrawing is not None and (counts := self.shortcut.redrawing.run(self.cores)) is not None:
            self._shortcut_counts = counts
            self.shortcut.note_use()
        else:
            self._plan_and_paint(screen, size, snap)
        self._stopwatch.lap("draw")

    def _plan_and_paint(self, screen: Surface | None, size: tuple[int, int], snap: bool) -> None:
        self._shortcut_counts = None
        self.images.upload_arrays()
        self._stopwatch.lap("upload")
        viewport = None
        if screen is not None:
            wide, high = screen.size[0] / size[0], screen.size[1] / size[1]
            viewport = Viewport((wide, 0.0, 0.0, high, 0.0, 0.0), (0, 0, *screen.size), WHITE, high, snap)
        self._plan(viewport)
        if self._catalog.changed and self._screen_plan is not None:
            for plan in self._screen_plan.with_nested():
                plan.resources = None
        self._catalog.changed.clear()
        self._stopwatch.lap("order")
        self.backend.begin_drawing(self.cores)
        self._stopwatch.lap("upload")
        self._targets.paint()
        if screen is not None and self._screen_plan is not None:
            self.backend.clear(screen, (0, 0, *screen.size), self._screen_plan.settings["background"])
            self._painter.paint(self._screen_plan, screen)
        self.backend.end_drawing()
        if screen is not None and self._screen_plan is not None and not self._needs_watching():
            self.shortcut.offer(self.backend, screen, self._screen_plan)

    def _needs_watching(self) -> bool:
        """Whether a frame may take more than planning and painting the screen."""
        images, may_fail = self.images, self._failures or self.backend.programs_for_gl or self.planner.too_deep
        return bool(images.targets or images.files_loading or self._interpolates or may_fail)

    def _plan(self, screen: Viewport | None) -> None:
        self.shortcut.end()
        self.planner.begin()
        self._targets.plan()
        if screen is not None:
            self._screen_plan = self.planner.plan(self.mirror.root, screen, self._screen_plan)

    def _size_for(self, plan: Plan) -> None:
        """Between two views of one world. The mirror changes, so what was drawn from it has to be finished."""
        self.backend.end_drawing()
        self.planner.size_for(plan)
        self.backend.begin_drawing(self.cores)

    def _resources_used(self) -> set[int]:
        return {0}.union(*map(self.planner.resources_of, self._top_plans()))

    def end_frame(self) -> dict[str, Any]:
        """The statistics of the work since the last call."""
        if self._shortcut_counts is not None:
            self.backend.end_frame(set())
            stats = dict(zip(COUNTS, self._shortcut_counts, strict=True))
            return {**stats, "reorders": 0, "textures": len(self.images.by_index), "gl_objects": 0}
        painter, counts = self._painter, self.planner.counts
        stats = {
            "draw_calls": painter.draw_calls,
            "quads_drawn": painter.quads_drawn,
            "quads_culled": painter.quads_culled,
            "nodes_transformed": counts.pop("nodes_transformed", 0),
            "reorders": counts.pop("reorders", 0),
            "textures": len(self.images.by_index),
        }
        painter.reset_counts()
        self.backend.end_frame({plan for top in self._top_plans() for plan in top.with_nested()})
        return {**stats, "gl_objects": self.backend.gl_objects}

    def take_errors(self) -> list[tuple[Tandem2dError, int]]:
        """The faults that spoil the picture, each once, with the id of its resource."""
        if self.planner.too_deep and not self._was_too_deep:
            self._failures[0] = DrawError(f"groups and clips are nested more than {MAX_GROUP_DEPTH} deep")
        self._was_too_deep, self.planner.too_deep = self.planner.too_deep, False
        if not self._failures:
            return []
        used = self._resources_used()
        return [
            (self._failures.pop(index), int(self._catalog.ids[index])) for index in sorted(used & self._failures.keys())
        ]

    def target_surface(self, image_id: int) -> Surface:
        image = self.images.targets.get(self._catalog.index_of(image_id, kinds.IMAGE))
        if image is None:
            raise ProtocolError(f"malformed capture: image {image_id} is not a target")
        surface: Surface = self.backend.target_surface(image.index)
        return surface

    def uncleared_surfaces(self) -> dict[int, Surface]:
        """By the id of each one's image."""
        return {int(self._catalog.ids[index]): self.backend.target_surface(index) for index in self._targets.uncleared}

    def explain(self, batching: bool) -> list[str]:
        if self.shortcut.redrawing is not None and self._screen_plan is not None:
            self._plan(self._screen_plan.viewport)
        return Explainer(self.mirror, batching).lines(self._targets.plans, self._screen_plan)

    def _top_plans(self) -> list[Plan]:
        return self._targets.plans + ([self._screen_plan] if self._screen_plan else [])

    def close(self) -> None:
        self.images.close()
        self.backend.close()
