"""Particles from keywords: how they are born, move, look and end."""

import copy
import gc
import weakref

import numpy as np
import pytest

from logic_proc.particles.particle_table import ParticleTable
from tandem2d import Clip, Node, Particles, Sprite, Texture

WHITE = (255, 255, 255)


def square():
    return Texture.from_array(np.full((4, 4), 255), filter="nearest")


def flag():
    """A picture that differs from each of its turns and mirrors."""
    return Texture.from_array(np.random.default_rng(0).integers(40, 256, (2, 4, 3)), filter="nearest")


def still(texture=None, **settings):
    return Particles(texture or square(), **{"burst": 1, "speed": 0, "lifespan": 100, "end_color": WHITE} | settings)


def run(director, steps, dt=0.1):
    for _ in range(steps):
        director.step(dt)


def picture(director, dt=0):
    director.step(dt)
    return director.screenshot()[..., :3].astype(int)


@pytest.mark.pictures
def test_keywords_alone_draw_a_soft_round_dot_in_one_call(director, backend):
    director.scene.add(Particles(burst=3, speed=0, start_size=32, position=(32, 32)))
    shown = picture(director)[..., 0]
    assert shown[32, 32] > 250
    assert 0 < shown[32, 44] < 200
    assert shown[18, 18] == 0
    assert np.abs(shown - shown.T).max() <= (2 if backend == "gl" else 3)  # the CPU rounds rows, then columns
    assert director.stats.draw_calls == 1


@pytest.mark.parametrize(("steps", "dt"), [(10, 0.1), (1, 1.0), (144, 1 / 144)])
@pytest.mark.parametrize("rate", [1, 7, 1000])
def test_the_stream_does_not_depend_on_the_frame_rate(director, rate, steps, dt):
    particles = director.scene.add(Particles(rate=rate, lifespan=5, angle=0, speed=100))
    run(director, steps, dt)
    assert np.sort(particles.positions[:, 0]) == pytest.approx(np.arange(rate) * 100 / rate, abs=0.01)


def test_flight_updates_velocity_before_position(director):
    particles = director.scene.add(
        still(angle=30, speed=50, gravity=(3, -20), radial_acceleration=-15, tangential_acceleration=25)
    )
    position, velocity = np.zeros(2), 50 * np.array([3**0.5 / 2, 0.5])
    for _ in range(20):
        outward = position / (np.hypot(*position) or 1)
        velocity += 0.1 * ((3, -20) - 15 * outward + 25 * np.array([-outward[1], outward[0]]))
        position += 0.1 * velocity
    run(director, 20)
    assert particles.positions[0] == pytest.approx(position, abs=1e-3)


@pytest.mark.parametrize(("scale", "expected"), [(1, (10, 50)), (2, (10, 80)), ((1, -3), (10, -70))])
def test_a_radius_emitter_orbits_anticlockwise(director, scale, expected):
    orbit = {"start_radius": 40, "end_radius": 20, "orbit_speed": 90, "angle": 0}
    particles = director.scene.add(Particles(burst=1, lifespan=2, position=(10, 20), scale=scale, **orbit))
    run(director, 10)
    assert particles.positions[0] == pytest.approx(expected, abs=1e-3)


def test_spans_and_spread_fill_their_range(director):
    particles = director.scene.add(still(burst=4000, spread=(10, 0), angle=90, speed=(20, 30), seed=1))
    director.step(1)
    assert particles.positions.min(axis=0) == pytest.approx((-10, 20), abs=0.1)
    assert particles.positions.max(axis=0) == pytest.approx((10, 30), abs=0.1)


@pytest.mark.parametrize("age", [0, 0.25, 0.5, 0.99])
def test_colour_changes_evenly(director, age):
    start, end = np.array([255, 0, 200, 255]), np.array([0, 255, 10, 100])
    director.scene.add(still(start_color=start, end_color=end, lifespan=1, position=(32, 32)))
    *color, alpha = start + (end - start) * age
    assert picture(director, age)[32, 32] == pytest.approx(np.multiply(color, alpha / 255), abs=2)


def test_colour_variance_is_clamped_and_without_an_end_colour_they_fade(director):
    colors = {"start_color": (250, 100, 0), "start_color_variance": (100, 20, 0), "end_color": None}
    director.scene.add(still(burst=300, spread=(32, 32), position=(32, 32), lifespan=2, seed=0, **colors))
    shown = picture(director)
    red, green, blue = shown[shown.any(axis=2)].T
    assert (red.max(), green.min(), green.max(), blue.max()) == pytest.approx((255, 80, 120, 0), abs=1)
    assert 150 <= red.min() < 160
    director.scene.children[0].detach()
    director.scene.add(still(position=(32, 32), lifespan=2, end_color=None))
    assert picture(director, 1)[32, 32] == pytest.approx([128] * 3, abs=1)


def test_size_and_rotation_change_evenly(director):
    changes = {"start_size": 8, "end_size": 24, "start_rotation": 0, "end_rotation": 180}
    particles = director.scene.add(still(flag(), lifespan=2, position=(32, 32), **changes))
    shown = picture(director, 1)
    particles.detach()
    director.scene.add(Sprite(particles.texture, position=(32, 32), rotation=90, scale=4))
    assert (shown == picture(director)).all()


def test_face_direction_turns_the_picture_to_its_angle(director):
    particles = director.scene.add(still(flag(), angle=90, face_direction=True, position=(32, 32)))
    shown = picture(director)
    particles.detach()
    director.scene.add(Sprite(particles.texture, position=(32, 32), rotation=-90))
    assert (shown == picture(director)).all()


@pytest.mark.parametrize(
    "move",
    [{"x": 5}, {"rotation": 90}, {"rotation": 37, "scale": 3}, {"scale_x": -1}, {"scale": (2, -0.5)}],
    ids=str,
)
@pytest.mark.parametrize("paused", [False, True])
def test_world_space_leaves_particles_exactly_as_they_were(director, move, paused):
    parent = director.scene.add(Node(position=(10, 10))).add(Node(position=(10, 20)))
    parent.add(still(flag(), start_size=16, position=(4, 2)))
    before = picture(director)
    assert before[32, 24].any()
    parent.paused = paused
    for name, value in move.items():
        setattr(parent, name, value)
    assert (picture(director) == before).all()


def test_world_space_births_follow_every_ancestor_but_not_the_camera(director):
    clip = director.scene.add(Clip(rect=(-99, -99, 200, 200), position=(20, 10), rotation=-90))
    parent = clip.add(Node(position=(5, 0), scale=(2, 1), skew=(20, 0)))
    particles = parent.add(still(position=(3, -4), angle=0, speed=5))
    director.scene.camera.position = (22, 32)
    shown = picture(director, 1)
    x, y = particles.to_world((5, 0))
    assert particles.positions[0] == pytest.approx((x, y), abs=1e-4)
    assert np.argwhere(shown[..., 0]).mean(axis=0) + 0.5 == pytest.approx((64 - y, x + 10), abs=0.6)
    assert particles.world_bounds.contains((x, y))


def test_local_space_carries_particles_along(director):
    particles = director.scene.add(still(space="local", position=(20, 32)))
    before = picture(director)
    particles.x += 7
    assert (picture(director) == np.roll(before, 7, axis=1)).all()
    assert before.any()


def test_a_moving_emitter_leaves_an_even_trail_but_none_on_being_added_elsewhere(director):
    particles = director.scene.add(Particles(rate=100, speed=0, lifespan=9))
    director.step(0)
    particles.x = 100
    director.step(0.1)
    assert np.sort(particles.positions[:, 0]) == pytest.approx(np.arange(10, 101, 10), abs=0.01)
    director.scene.add(Node(y=500)).add(particles)
    director.step(0.1)
    assert sorted(set(particles.positions[:, 1])) == [0, 500]


def test_far_from_the_origin_nothing_is_rounded(director):
    particles = director.scene.add(still(x=1e9, angle=0, speed=0.25))
    director.step(1)
    assert particles.positions[0, 0] == 1e9 + 0.25


def test_a_parent_scaled_to_nothing_hides_them_and_loses_none(director):
    parent = director.scene.add(Node(position=(32, 32)))
    parent.add(still())
    before = picture(director)
    parent.scale = 0
    assert not picture(director).any()
    parent.scale = 1
    assert (picture(director) == before).all()


def test_bursts_come_from_where_the_node_is_or_will_be(director):
    particles = Particles(rate=0, speed=0)
    particles.burst(1)
    director.scene.add(Node(x=5)).add(particles)
    director.step(0)
    for particles.y in (10, 20):
        particles.burst(1)
    assert particles.positions.tolist() == [[5, 0], [5, 10], [5, 20]]
    run(director, 11)
    assert particles.count == 0
    assert particles.parent is not None


@pytest.mark.parametrize("settings", [{"burst": 50}, {"rate": 100, "duration": 0.45}])
def test_a_finished_effect_removes_itself_and_is_freed(director, settings):
    effect = weakref.ref(director.scene.add(Particles(lifespan=1, position=(32, 32), speed=9, **settings)))
    run(director, 9)
    assert effect().count == settings.get("burst", 45)
    run(director, 6)
    assert director.scene.children == ()
    gc.collect()
    assert effect() is None
    assert not picture(director).any()


def test_emitting_pauses_and_finish_ends(director):
    particles = director.scene.add(Particles(rate=10, lifespan=0.35, emitting=False, auto_remove=False))
    run(director, 3)
    assert (particles.count, particles.done) == (0, False)
    particles.emitting = True
    run(director, 3)
    particles.finish()
    assert (particles.count, particles.done) == (3, False)
    run(director, 4)
    assert (particles.count, particles.done, particles.parent) == (0, True, director.scene)


def test_max_particles_caps_and_prewarm_fills(director):
    particles = director.scene.add(Particles(rate=1e9, max_particles=500, lifespan=(1, 2), prewarm=3, seed=0))
    director.step(0)
    particles.burst(10)
    assert particles.count == 500
    assert np.hypot(*particles.positions.T).max() > 100


def test_a_seed_repeats_in_a_copy_and_after_a_restart(director):
    def trace(particles):
        director.scene.add(particles)
        run(director, 12)
        particles.detach()
        return particles.positions.tolist()

    particles = Particles(seed=4, speed=(1, 50), lifespan=(0.2, 1))
    first = trace(particles)
    assert trace(copy.copy(particles)) == trace(copy.deepcopy(particles)) == first
    assert particles.positions.tolist() == first
    particles.restart()
    assert trace(particles) == first != trace(Particles(seed=5, speed=(1, 50), lifespan=(0.2, 1)))


def test_every_living_particle_is_drawn_as_their_number_rises_and_falls(director):
    settings = {"burst": 0, "rate": 3000, "duration": 1, "lifespan": (0.1, 1), "start_size": 1, "seed": 2}
    particles = director.scene.add(still(position=(32, 32), spread=(30, 30), **settings))
    for _ in range(20):
        shown = picture(director, 0.1)[::-1, :, 0]
        expected = np.zeros((64, 64), bool)
        expected[tuple(particles.positions.astype(int).T[::-1])] = True
        assert np.count_nonzero((shown > 0) != expected) <= 0.05 * particles.count  # some lie on a pixel's edge
        assert director.stats.quads_drawn == particles.count


def test_births_and_deaths_keep_each_particles_columns_together():
    random, particles, living, next_id = np.random.default_rng(0), ParticleTable(), set(), 0
    for step in range(300):
        dead = (random.random(particles.count) < random.choice([0, 0.1, 0.6, 1])).nonzero()[0]
        ids = np.arange(next_id, next_id := next_id + random.choice([0, 1, 30]))
        living = living - set(particles["age"][dead] if len(dead) else ()) | set(ids)
        particles.replace(dead, {"age": ids, "twin": -ids} | ({"rare": ids} if step % 7 == 0 else {}))
        assert particles.count == len(living)
        if living:
            assert set(particles["age"]) == living
            assert (particles["twin"] == -particles["age"]).all()
            assert "rare" not in particles or ((particles["rare"] == 0) | (particles["rare"] == particles["age"])).all()


@pytest.mark.parametrize(
    ("settings", "error", "cause"),
    [
        ({"rate": -1}, ValueError, "rate"),
        ({"rate": "many"}, TypeError, "rate"),
        ({"speed": float("nan")}, ValueError, "speed"),
        ({"speed": (1, 2, 3)}, TypeError, "speed"),
        ({"lifespan": 0}, ValueError, "no particle would live"),
        ({"burst": 10**9}, ValueError, "2,000,000"),
        ({"max_particles": 10**9}, ValueError, "2,000,000"),
        ({"prewarm": 1e9}, ValueError, "prewarm"),
        ({"space": "screen"}, ValueError, "space"),
        ({"start_radius": 5, "gravity": (0, 1)}, ValueError, "gravity is for gravity emitters"),
        ({"orbit_speed": 5}, ValueError, "start_radius"),
        ({"sped": 5}, TypeError, "sped"),
    ],
)
def test_bad_settings_are_refused(settings, error, cause):
    with pytest.raises(error, match=cause):
        Particles(**settings)


def test_no_texture_means_soft_dots_again():
    effect = Particles(Texture.from_array([[255]]))
    effect.texture = None
    assert effect.texture is Particles().texture


@pytest.mark.parametrize(("duration", "alive"), [(None, 20), (599.5, 10), (500, 0)])
def test_a_long_prewarm_leaves_those_born_in_its_last_lifespan(open_director, duration, alive):
    director = open_director()
    effect = director.scene.add(Particles(prewarm=600, rate=20, burst=50, lifespan=0.99, speed=100, duration=duration))
    director.step(0)
    assert np.sort(np.hypot(*effect.positions.T)) == pytest.approx(np.arange(20 - alive, 20) * 5, abs=0.01)
