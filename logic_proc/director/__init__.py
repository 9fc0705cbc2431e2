"""The game loop, with its clock, its window and its stack of scenes."""
