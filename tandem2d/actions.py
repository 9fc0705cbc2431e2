"""Actions: changes over time, as values that `Node.run` plays."""

from logic_proc.animation.actions import *  # noqa: F403
from logic_proc.animation.actions import __all__ as __all__
