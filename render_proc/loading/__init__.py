"""Image files, decoded away from the drawing thread."""
