"""The Jupyter widget: a channel to `widget.js`, and the few texts that it shows."""

from importlib import resources

try:
    import anywidget
    import traitlets
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'director.widget() needs the "notebook" extra: pip install "tandem2d[notebook]", then reload the page',
        name=error.name,
    ) from error


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = resources.files(__package__).joinpath("widget.js").read_text("utf-8")

    title = traitlets.Unicode().tag(sync=True)
    cursor = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)

    def close(self) -> None:
        if self.comm is not None:
            super().close()
            self.layout.close()  # a widget of its own, which ipywidgets would keep for good
