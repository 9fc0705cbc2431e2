"""The renderer's end of the link: it takes a client, receives its frames, and answers."""
