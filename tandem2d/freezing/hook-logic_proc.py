"""A frozen game is in no notebook, and these would bring all of IPython with them."""

excludedimports = ["anywidget", "traitlets"]
