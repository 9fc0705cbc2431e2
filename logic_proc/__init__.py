"""The logic process: the node tree, what runs on it each step, and the sending of its changes."""
