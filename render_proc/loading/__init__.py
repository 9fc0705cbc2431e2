"""What the renderer reads from disk: its compiled kernels, and image files, away from the drawing thread."""
