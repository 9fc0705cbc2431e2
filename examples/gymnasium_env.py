"""A gymnasium environment whose observations are pictures: steer the white forager to the green food.

Run it to watch a simple policy play. It needs `pip install gymnasium`.
"""

import gymnasium
import numpy as np

from tandem2d import Circle, CircleBatch, Director, screenshots

SIDE, SPEED, REACH, FOOD = 84, 2, 5, 12
MOVES = SPEED * np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])
RENDER_SCALE = 6


class Forage(gymnasium.Env):
    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(self, render_mode=None):
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        is_watched = render_mode == "human"
        self.director = Director(
            (SIDE, SIDE),
            title="Forage",
            background=(16, 20, 32),
            headless=not is_watched,
            window_size=(RENDER_SCALE * SIDE, RENDER_SCALE * SIDE),
            fps=self.metadata["render_fps"] if is_watched else None,
        )
        self.food = self.director.scene.add(CircleBatch(FOOD, radius=2, color=(80, 220, 120)))
        self.forager = self.director.scene.add(Circle(4))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.forager.position = SIDE / 2, SIDE / 2
        self.food.count = FOOD
        self.food.positions = self.np_random.uniform(4, SIDE - 4, (FOOD, 2))
        return self.observe(), {}

    def step(self, action):
        place = np.clip(MOVES[action] + self.forager.position, 0, SIDE)
        self.forager.position = place
        left = self.food.positions[np.hypot(*(self.food.positions - place).T) > REACH]
        eaten = self.food.count - len(left)
        self.food.count = len(left)
        self.food.positions = left
        return self.observe(), float(eaten), not len(left), False, {}

    def observe(self):
        self.director.step(1 / self.metadata["render_fps"])
        if not self.director.running:
            raise SystemExit  # the user closed the window
        return screenshots([self.director])[0]

    def render(self):
        """In "human" mode the window already shows each step."""
        return self.director.screenshot(scale=RENDER_SCALE)[..., :3] if self.render_mode == "rgb_array" else None

    def close(self):
        self.director.close()


gymnasium.register("Forage-v0", Forage, max_episode_steps=400)  # type: ignore[arg-type]


def toward_food(world):
    """The move that ends nearest to any food."""
    ways = world.food.positions - (MOVES + world.forager.position)[:, None]
    return int(np.linalg.norm(ways, axis=2).min(axis=1).argmin())


if __name__ == "__main__":
    with gymnasium.make("Forage-v0", render_mode="human") as env:
        env.reset(seed=0)
        while True:
            _, _, terminated, truncated, _ = env.step(toward_food(env.unwrapped))
            if terminated or truncated:
                env.reset()
