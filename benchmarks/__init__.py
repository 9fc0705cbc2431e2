"""tandem2d beside its peers: `python -m benchmarks`.

A scenario (`scenarios/`) says what happens each frame and what the picture must then be. A side
(`sides/`) is one library doing it. `workloads/` pairs the sides up and sets the targets.
"""
