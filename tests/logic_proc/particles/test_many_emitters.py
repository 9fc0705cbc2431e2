"""Small emitters that are alike are simulated together. One with a seed never is, and so says what is right."""

import copy
import gc

import numpy as np
import pytest

from tandem2d import Node, Particles, Texture

# Nothing here is left to chance, and added light does not depend on the order of particles.
COMMON = {"rate": 23, "lifespan": 0.43, "angle": 40, "start_size": 5, "end_size": 8, "end_rotation": 70, "blend": "add"}
EFFECTS = {
    "flying": {"speed": 30, "gravity": (0, -90), "tangential_acceleration": 20, "face_direction": True},
    "local": {"speed": 30, "space": "local", "aspect": 0.5},
    "orbiting": {"start_radius": 4, "end_radius": 12, "orbit_speed": 300},
    "ending": {"speed": 30, "burst": 2, "duration": 0.3},
}
UPSETS = [
    lambda effect: setattr(effect, "paused", True),
    lambda effect: setattr(effect, "scale", (1, -2)),
    lambda effect: setattr(effect, "start_color", (90, 0, 0)),
    lambda effect: setattr(effect, "max_particles", 3),
    lambda effect: effect.burst(2),
    lambda effect: effect.finish(),
    lambda effect: effect.restart(),
    lambda effect: effect.count,
    lambda effect: effect.detach(),
    lambda effect: effect.parent and effect.parent.add(copy.deepcopy(effect)),
]


def film(director, settings, seed):
    texture = Texture.from_array(np.tile(np.linspace(10, 60, 4), (4, 1)))
    world = director.scene.add(Node(position=(-1e5, 0)))
    effects = [
        world.add(Particles(texture, seed=seed, x=1e5 + 20 + at % 6 * 30, y=20 + at // 6 * 30, **COMMON | settings))
        for at in range(24)
    ]
    pictures, step = [], 0

    def play(dt):
        for at, effect in enumerate(effects[12:]):
            effect.x, effect.rotation, effect.scale = effect.x + 0.2, step * at, 1 + at / 20
        if 8 <= step < 8 + len(UPSETS):
            UPSETS[step - 8](effects[step - 8])

    world.schedule(play)
    for step in range(60):
        director.step(1 / 60)
        if step == 30:
            effects.pop().detach()
            gc.collect()
        if step % 4 == 0:
            pictures.append(director.screenshot().astype(int))
    states = [(effect.count, effect.done, effect.parent is None) for effect in effects]
    world.detach()
    return np.array(pictures), states


@pytest.mark.parametrize("name", EFFECTS)
def test_together_they_do_what_each_does_alone(open_director, name):
    director = open_director((200, 140))
    (alone, states), (together, same_states) = (film(director, EFFECTS[name], seed) for seed in (1, None))
    assert states == same_states and alone[..., :3].max() > 60
    # A particle's edge may round to the other side of a pixel's centre.
    assert (abs(alone - together) > 4).sum() < 0.005 * (alone[..., :3] > 4).sum()


def test_each_emitter_of_many_draws_its_own_random_numbers(open_director):
    director = open_director()
    effects = [director.scene.add(Particles(rate=60, lifespan=(0.2, 2), spread=(9, 9))) for _ in range(20)]
    for _ in range(10):
        director.step(1 / 60)
    assert len(np.unique(np.vstack([effect.positions for effect in effects]), axis=0)) == 200
