"""Traces: the stream of frames, recorded to a file and played without the game."""
