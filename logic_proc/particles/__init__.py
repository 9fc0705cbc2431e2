"""Particle effects, from keywords or from Particle Designer's files."""

from logic_proc.particles.particles import Particles

__all__ = ["Particles"]
