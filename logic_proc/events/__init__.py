"""Events, and the handlers that wait for them."""
