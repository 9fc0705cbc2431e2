"""Input: its state for polling, and its events for handlers."""
