"""Textures and materials."""
