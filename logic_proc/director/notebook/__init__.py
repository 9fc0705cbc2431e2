"""`director.widget()`: the running scene in a notebook, with the browser's input sent back."""
