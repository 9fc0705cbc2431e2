"""Puts a frame's plans into words: each draw, and why it could not join the one before."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from render_proc.pipeline.batch import Draw
from render_proc.pipeline.catalog import CUSTOM_CALL, IMAGE, REGION
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from shm.protocol import rows
from shm.protocol.rows import BLENDS, INDEX_MASK

MOST_LINES = 20_000
_MOST_NAMES = 8


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Explainer:
    def __init__(self, mirror: Mirror, batching: bool) -> None:
        self._mirror, self._catalog, self._batching = mirror, mirror.catalog, batching
        self._numbers = itertools.count(1)

    def lines(self, targets: list[Plan], screen: Plan | None) -> list[str]:
        everything = self._surfaces(targets, screen)
        lines = list(itertools.islice(everything, MOST_LINES))
        return lines + [f"(only the first {MOST_LINES:,} lines are listed)"] * (next(everything, None) is not None)

    def _surfaces(self, targets: list[Plan], screen: Plan | None) -> Iterator[str]:
        for plan in filter(None, [*targets, screen]):
            size = "{}x{}".format(*plan.viewport.scissor[2:])
            yield f"screen, {size}" if plan is screen else f"render texture, {size} (drawn only when it changes)"
            yield from self._content(plan, "  ")

    def _content(self, plan: Plan, indent: str) -> Iterator[str]:
        before: Draw | None = None  # the last draw of quads
        between: str | None = None
        for draw in plan.draws:
            if draw.count:
                cause = self._cause(before, between, draw)
                before, between = draw, None
                yield f"{indent}{next(self._numbers)}. {self._quads(plan, draw)} [{cause}]"
            elif not self._mirror.is_group(draw.slot):
                fields = self._catalog.get(self._mirror.content_index(draw.slot), CUSTOM_CALL) or {"name": ""}
                between = "a custom draw"
                yield f"{indent}{next(self._numbers)}. custom draw {fields.get('label', fields['name'])}"
            else:
                between = "a group" if self._mirror.settings_of(draw.slot)["shown"] else "the group of a mask"
                if (nested := plan.nested.get(draw.slot)) and (nested.draws or nested.is_isolated):
                    yield from self._group(nested, draw.slot == plan.settings["mask"], indent)

    def _group(self, plan: Plan, is_mask: bool, indent: str) -> Iterator[str]:
        traits = {
            "a mask": is_mask,
            "clipped": plan.settings["clip"],
            "masked": plan.settings["mask"],
            "faded as one": plan.color[3] < 1,
            "with a material": plan.settings["materials"],
            f"blend {BLENDS[plan.blend]}": plan.blend,
        }
        yield indent + ", ".join(["group", *(trait for trait, holds in traits.items() if holds)])
        yield from self._content(plan, indent + "  ")
        if plan.is_isolated or plan.is_cut:
            for _ in range(max(1, len(self._catalog.passes_of(plan.settings)))):
                yield f"{indent}  {next(self._numbers)}. the group as one picture [it has a surface of its own]"

    def _quads(self, plan: Plan, draw: Draw) -> str:
        names = self._image_names(plan, draw)
        parts = [_counted(draw.count, "quad"), f"page {draw.page} ({', '.join(names)})" if names else "shapes"]
        parts += [f"material {draw.material}"] * bool(draw.material)
        return ", ".join([*parts, f"blend {BLENDS[draw.blend]}"])

    def _image_names(self, plan: Plan, draw: Draw) -> list[str]:
        nodes, frames = self._mirror.nodes, self._mirror.elements[rows.FRAMES]
        if draw.slot:
            first, count, form = nodes[["first", "count", "form"]][draw.slot].item()
            regions = frames[first : first + count * (form in (rows.PICTURE, rows.MESH))]
        else:
            slots, elements = plan.entries[draw.first : draw.first + draw.count].T
            regions = np.where(elements < 0, nodes["content"][slots], frames[np.maximum(elements, 0)])
            regions = regions[np.isin(nodes["form"][slots], (rows.PICTURE, rows.MESH))]
        found = (self._catalog.get(index, REGION) for index in np.unique(regions & INDEX_MASK).tolist())
        images = (self._catalog.get(index, IMAGE) for index in {region["needs"][0] for region in found if region})
        files, others = set(), Counter[str]()
        for image in filter(None, images):
            if image.get("label"):
                files.add(image["label"])
            else:
                others["render texture" if image["target"] else "array"] += 1  # glyphs are arrays too
        names = sorted(files)
        if len(names) > _MOST_NAMES:
            names[_MOST_NAMES:] = [_counted(len(names) - _MOST_NAMES, "more file")]
        return names + [_counted(count, kind) for kind, count in others.items()]

    def _cause(self, before: Draw | None, between: str | None, draw: Draw) -> str:
        if before is None:
            return "first in its group"
        changes = {"texture page": "page", "material": "material", "blend": "blend"}
        causes = [f"{name} changed" for name, key in changes.items() if getattr(before, key) != getattr(draw, key)]
        causes += [f"after {between}"] * bool(between)
        if draw.slot or before.slot:
            causes.append("a large batch draws alone" if draw.slot else "after a large batch")
        return ", ".join(causes) or ("it overlaps an earlier draw" if self._batching else "batching is off")
