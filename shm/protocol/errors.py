"""The exceptions of both processes. The renderer's cross the link by class name."""


class Tandem2dError(Exception):
    """Base of every exception that tandem2d defines."""


class AssetError(Tandem2dError, ValueError):
    """A file is damaged, too large or of an unsupported kind."""


class AssetNotFoundError(AssetError, FileNotFoundError):
    """A file is missing."""


class DrawError(Tandem2dError):
    """Part of the scene cannot be drawn. The renderer lives on and draws the rest."""


class ShaderError(DrawError):
    """A material does not compile, or its uniforms do not match its source."""


class CustomDrawError(DrawError):
    """A user's class raised in the render process. The message holds its traceback."""


class RendererError(Tandem2dError, RuntimeError):
    """The render process cannot start, or is gone."""


class ProtocolError(RendererError):
    """The peer speaks another version, or sent something malformed."""


class SharingError(Tandem2dError, RuntimeError):
    """Rows cannot be shared, or their share has ended."""


def error_named(name: str, message: str) -> Tandem2dError:
    """Rebuild an exception that the other process reported."""
    known = (AssetError, AssetNotFoundError, DrawError, ShaderError, CustomDrawError, ProtocolError)
    return {kind.__name__: kind for kind in known}.get(name, RendererError)(message)
