"""The ring's writing end: starting a renderer, sending it frames, restarting it, and traces."""
