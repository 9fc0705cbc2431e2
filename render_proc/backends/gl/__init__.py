"""The back end that draws through OpenGL 3.3. Import it only once a context is current."""
