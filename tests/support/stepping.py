"""A root whose subtree is ticked as a Director ticks a scene, for tests that need no picture."""

from logic_proc.animation import scheduler
from tandem2d import Node


class World(Node):
    def step(self, dt=0.1, times=1):
        for _ in range(times):
            scheduler.tick(self.t2d_slot, dt)
