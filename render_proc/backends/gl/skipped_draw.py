"""What a replay runs in place of a CustomDraw class that it was not allowed to."""


class SkippedDraw:
    def draw(self, frame: object) -> None:
        """Draws nothing. The batches around it break as they did in the game."""
