"""A seeded random walk over the public API. `kinds` makes its nodes, `moves` changes things, and `walker` checks."""
