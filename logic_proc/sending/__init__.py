"""From changed state to the ring: the tables, their changes, and the connection to the renderer."""
