"""Where the picture goes: a window with its input devices, or nowhere."""
