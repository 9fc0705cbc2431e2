"""tandem2d, through its public names (and `shm` for the ring)."""
