"""Blending is driven by the clock, so most of these tests fix its progress and look at the mirror."""

import json

import numpy as np
import pytest

from logic_proc.animation import scheduler
from logic_proc.animation.running import RunningNodes
from logic_proc.nodes.groups import Layer
from render_proc.kernels.load import load_kernels
from render_proc.pipeline.catalog import WIDTH, Catalog
from render_proc.pipeline.interpolate import Interpolator
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Planner
from render_proc.pipeline.stopwatch import Stopwatch
from render_proc.pipeline.viewport import IDENTITY, WHITE, Viewport
from shm.protocol import rows
from tandem2d import (
    CircleBatch,
    CustomDraw,
    Node,
    Parallax,
    Particles,
    Rectangle,
    RenderTexture,
    Scene,
    Sprite,
    SpriteBatch,
    Texture,
    TileMap,
    View,
    actions,
)
from tests.support.frames import FrameSource
from tests.support.processes import eventually


class Pipeline:
    def __init__(self):
        load_kernels()
        self.root, self.mirror = Layer(), Mirror(Catalog())
        self.interpolator = Interpolator(self.mirror)
        self.source = FrameSource(self.root)

    def step(self, progress):
        frame = self.source.next_frame()
        for command in frame.commands:
            if command.name == "release":
                self.mirror.catalog.release(self.mirror.catalog.index_of(command.resource))
            else:
                self.mirror.catalog.define(command)
        self.interpolator.apply(frame, [])
        self.interpolator.show(progress)

    def pose(self, node):
        return (*self.mirror.poses[node.t2d_slot].item(), self.mirror.nodes["scale_x"][node.t2d_slot])

    def column(self, batch, table):
        first, count = self.mirror.nodes[["first", "count"]][batch.t2d_slot].item()
        return self.mirror.elements[table][first : first + count].tolist()


@pytest.fixture
def pipeline():
    return Pipeline()


def test_a_node_is_blended_the_short_way_and_ends_exactly(pipeline):
    node = pipeline.root.add(Node(position=(10, 0), rotation=350))
    pipeline.step(0)
    assert pipeline.pose(node) == (10, 0, 350, 1)
    node.position, node.rotation, node.scale, node.z = (20.1, 8), 30, 3, 5
    pipeline.step(0.25)
    assert pipeline.pose(node) == pytest.approx((12.525, 2, 0, 1.5))
    node.y = 16  # a frame that comes early starts from the last one, and not from the blend
    pipeline.step(0.5)
    assert pipeline.pose(node) == (20.1, 12, 30, 3)
    pipeline.interpolator.show(1)
    assert pipeline.pose(node) == (20.1, 16, 30, 3) and not pipeline.interpolator.is_moving


def test_new_readded_and_teleported_nodes_do_not_streak(pipeline):
    readded, teleported, found, walker = (pipeline.root.add(Node()) for _ in range(4))
    found.x = np.nan
    pipeline.step(0)
    readded.detach()
    pipeline.root.add(readded).x = found.x = walker.x = 100
    teleported.teleport((100, 0))
    new = pipeline.root.add(Node(x=100))
    pipeline.step(0.5)
    assert [pipeline.pose(node)[0] for node in (readded, teleported, found, new, walker)] == [100] * 4 + [50]
    teleported.x = 200
    pipeline.step(0.5)
    assert pipeline.pose(teleported)[0] == 150


def test_batch_rows_are_blended_unless_new_or_teleported(pipeline):
    batch = pipeline.root.add(SpriteBatch(Texture.from_array(np.zeros((1, 1))), 2))
    circles = pipeline.root.add(CircleBatch(1, 0))
    pipeline.step(0)
    batch.count = 3
    batch.positions, batch.rotations, circles.radii = (8, 4), 340, 340
    batch.teleport_rows([1])
    pipeline.step(0.5)
    assert pipeline.column(batch, rows.POSITIONS) == [[4, 2], [8, 4], [8, 4]]
    assert pipeline.column(batch, rows.ROTATIONS) == [350, 340, 340]
    assert pipeline.column(circles, rows.ROTATIONS) == [170]


@pytest.mark.parametrize("upset", ["nothing", "restart", "teleport the parent"])
def test_particles_are_blended_each_along_its_own_way(pipeline, upset, monkeypatch):
    monkeypatch.setattr(pipeline.source.director, "interpolates", True)
    carrier = pipeline.root.add(Node())
    sparks = carrier.add(Particles(rate=300, lifespan=(0.2, 0.9), speed=100, spread=(5000, 5000), seed=1))
    for step in range(14):
        if step == 6 and upset == "restart":
            sparks.spread = 4000, 4000  # or the seed would repeat the first steps
            sparks.restart()
        elif step == 6 and upset == "teleport the parent":
            carrier.teleport((500, 0))
        elif step == 9:
            sparks.finish()
        sparks._t2d_tick(0.1)
        pipeline.step(0.5)
        shown = np.array(pipeline.column(sparks, rows.POSITIONS)) + carrier.position
        behind = np.hypot(*(sparks.positions - shown).T).round(1)
        assert set(behind) <= {0, 5}  # half of the 10 pixels that each flies in a step
        assert step in (0, 6) or 5 in behind


@pytest.mark.parametrize("grows", range(3))
def test_sprites_that_were_alike_keep_their_own_scales_as_they_change_and_blend(pipeline, grows):
    options = dict.fromkeys(["culling", "batching", "reorder"], True)
    planner = Planner(pipeline.mirror, Stopwatch(), MemoryLimit(), options)
    texture = Texture.from_array(np.full((4, 4, 4), 255, np.uint8))
    made = {}
    while not (middles := [slot for slot in made if slot - 1 in made and slot + 1 in made]):
        made |= {each.t2d_slot: each for each in [Sprite(texture) for _ in range(100)]}
    layer = pipeline.root.add(Node())
    sprites = [layer.add(made[middles[0] + offset]) for offset in (-1, 0, 1)]

    def scales(progress):
        layer.x += 1
        pipeline.step(progress)
        pipeline.mirror.catalog.regions[texture.t2d_id & rows.INDEX_MASK, WIDTH] = 1
        return placed()

    def placed():
        planner.begin()
        planner.plan(pipeline.root.t2d_slot, Viewport(IDENTITY, (0, 0, 64, 64), WHITE), None)
        left, _, right, _ = pipeline.mirror.bounds[[each.t2d_slot for each in sprites]].T
        return (right - left).tolist()

    def only(scale):
        return [scale if at == grows else 1 for at in range(3)]

    assert scales(1) == [1, 1, 1]
    sprites[grows].scale = 3
    assert scales(0) == [1, 1, 1]
    pipeline.interpolator.show(0.5)
    assert placed() == only(2)
    sprites[grows].scale = 1
    assert scales(1) == [1, 1, 1]
    sprites[grows].scale = 5
    pipeline.mirror.apply(pipeline.source.next_frame())
    assert scales(1) == only(5)


class Witness:
    def draw(self, frame):
        with open(frame.params["log"], "a") as log:
            print(json.dumps(round((float(frame.matrix[0, 3]) + 1) * 32, 3)), file=log)


@pytest.mark.parametrize("cuts", [False, True])
def test_parallax_in_a_view_is_blended_with_that_views_camera_alone(pipeline, cuts):
    scene, options = Scene(), dict.fromkeys(["culling", "batching", "reorder"], True)
    planner = Planner(pipeline.mirror, Stopwatch(), MemoryLimit(), options)
    pipeline.root.add(scene.t2d_screen)
    tiles = scene.add(TileMap.from_array([[1]], [Texture.from_array(np.full((4, 4, 4), 255, np.uint8))])).children[0]
    layer, tiles.parallax = scene.add(Parallax(0.25)), (0.25, 1)
    view = scene.overlay.add(View(scene, (64, 64), anchor=(0, 0)))

    def places(progress):
        pipeline.step(progress)
        planner.begin()
        screen = planner.plan(pipeline.root.t2d_slot, Viewport(IDENTITY, (0, 0, 64, 64), WHITE), None)
        [seen] = [plan for plan in screen.with_nested() if plan.sight]
        return np.array([seen.nested[each.t2d_slot].viewport.matrix[4] for each in (layer, tiles)])

    before = places(1)
    view.camera.x += 80
    scene.camera.teleport((300, 0)) if cuts else setattr(scene.camera, "x", 300)
    assert places(0.5) - before == pytest.approx([-10, -10])


def test_the_renderer_draws_frames_in_between_for_the_camera_too(open_director, tmp_path):
    director, log = open_director(fps=2, interpolate=True), tmp_path / "log"
    director.scene.add(CustomDraw(f"{__name__}:Witness", {"log": str(log)}))
    director.step()
    director.sync()
    director.scene.camera.x -= 40
    director.step()
    assert eventually(lambda: log.read_text().endswith("40.0\n"))
    seen = list(map(float, log.read_text().split()))
    assert seen == sorted(seen) and any(0 < x < 40 for x in seen)


def test_a_screenshot_is_the_frame_itself_and_a_canvas_gets_one_stroke_a_frame(open_director):
    director = open_director(fps=5, interpolate=True)
    canvas = RenderTexture((64, 1), clear=False)
    brush = canvas.add(Rectangle((1, 1), anchor=(0, 0)))
    box = director.scene.add(Rectangle((1, 64), anchor=(0, 0)))
    for brush.x in (0, 20, 40):
        box.x = brush.x
        director.step()
    assert director.screenshot()[0, :, 0].nonzero()[0].tolist() == [40]
    assert canvas.read()[0, :, 3].nonzero()[0].tolist() == [0, 20, 40]


@pytest.mark.parametrize(
    ("action", "shown"),
    [
        (actions.MoveTo((140, 0), 4, start=(100, 0)), [110, 115, 125]),
        (actions.MoveTo((40, 0), 4, start=(0, 0)), [5, 15, 25]),
        (actions.MoveTo((100, 0), 0) + actions.MoveBy((40, 0), 4), [110, 115, 125]),
        (actions.Delay(1.5) + actions.MoveBy((100, 0), 0), [0, 100, 100]),
        (actions.MoveTo((15, 0), 1.5, start=(0, 0)).forever(), [5, 5, 0]),
        (actions.MoveBy((15, 0), 1.5).forever(), [5, 15, 25]),
        (actions.MoveBy((40, 0), 4) | actions.RotateTo(360, 1.5, start=0).forever(), [5, 15, 25]),
    ],
)
def test_an_action_that_jumps_does_not_streak_and_one_that_glides_is_blended(pipeline, action, shown):
    node = pipeline.root.add(Node())
    pipeline.step(0)
    node.run(action)
    for expected in shown:
        scheduler.tick(RunningNodes(pipeline.root.t2d_slot), 1)
        pipeline.step(0.5)
        assert pipeline.pose(node)[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_mirror_follows_a_batch_through_changes_of_count(pipeline, seed):
    rng, textures = np.random.default_rng(seed), [Texture.from_array([[shade]]) for shade in range(3)]
    batch = pipeline.root.add(SpriteBatch(textures, 300, capacity=1000))
    for _ in range(60):
        for _ in range(rng.integers(3)):
            batch.count = int(rng.integers(250, 350))
        if rng.random() < 0.3:
            batch.frames, batch.positions = rng.integers(3, size=batch.count), tuple(rng.random(2))
        pipeline.step(1)
        assert pipeline.column(batch, rows.FRAMES) == [textures[frame].t2d_id for frame in batch.frames]
        assert pipeline.column(batch, rows.POSITIONS) == batch.positions.tolist()
        pipeline.step(1)  # reading a column has it compared once more
