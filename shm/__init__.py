"""All that the two processes share: the ring, the link and the wire format."""
