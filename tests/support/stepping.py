"""A root whose subtree is ticked as a Director ticks a scene, for tests that need no picture."""

from logic_proc.animation import scheduler
from logic_proc.animation.running import RunningNodes
from tandem2d import Node


class World(Node):
    def step(self, dt=0.1, times=1):
        running = vars(self).setdefault("running_nodes", RunningNodes(self.t2d_slot))
        for _ in range(times):
            scheduler.tick(running, dt)
