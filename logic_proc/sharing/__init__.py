"""Rows of a batch that other processes write. A worker imports this package, `base` and numpy, and no more."""
