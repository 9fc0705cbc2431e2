"""Actions: changes over time, as values that `Node.run` plays."""

from logic_proc.actions import *  # noqa: F403
from logic_proc.actions import __all__ as __all__
