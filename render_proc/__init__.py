"""The render process: it mirrors the nodes, and orders, culls, batches and draws them."""
