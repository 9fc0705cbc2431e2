"""How bytes cross between the processes: the ring, and the link that orders it."""
