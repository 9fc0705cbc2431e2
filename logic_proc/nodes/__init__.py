"""The kinds of node, a module each."""
