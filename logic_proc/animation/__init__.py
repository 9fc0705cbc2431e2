"""The scheduler and the actions. Python sequences the actions, and numpy advances the tweens and timers."""
