"""Rasterisers, and the interface through which everything else draws."""
