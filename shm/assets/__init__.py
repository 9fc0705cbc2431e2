"""Files that both processes read."""
