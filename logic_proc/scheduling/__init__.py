"""The machinery behind `scheduler`: Python decides what comes next, and numpy plays whatever takes time."""
