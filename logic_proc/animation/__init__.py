"""The scheduler and the actions. Python decides what comes next, and numpy plays whatever takes time."""
