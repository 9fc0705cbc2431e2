"""Compiled loops: declaring them, compiling them with numba, and loading them without it."""
