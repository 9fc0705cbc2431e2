"""Every public operation, timed at three sizes: `python -m benchmarks.operations`."""
