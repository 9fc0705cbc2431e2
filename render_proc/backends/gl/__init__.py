"""The end of the pipeline: all that calls OpenGL. Import it only once a context is current."""
