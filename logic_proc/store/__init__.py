"""The node and element tables, the registry of resources, and finding what changed in them."""
