"""Shows an error over the picture that a listening renderer's last client left."""

import contextlib
from typing import Any

from tandem2d import Director, Label, Node, Rectangle, RendererError, Sprite, Texture

_MOST_CHARACTERS = 4000
_MOST_OF_A_LINE = 400
_LINES_A_SCREEN = 36
_PANEL, _TEXT = (48, 0, 8, 225), (255, 228, 228)


class ErrorScreen:
    def __init__(self, renderer: str, size: tuple[int, int], window: dict[str, Any], text: str) -> None:
        """`size` and `window` are the last client's, so that the window stays as it is."""
        kept = {
            name: window[name] for name in ("title", "window_size", "fit", "resizable", "fullscreen") & window.keys()
        }
        self._director = Director(size if kept else (1280, 720), fps=None, connect=renderer, **kept)
        picture = Texture.from_array(self._director.t2d_talk(lambda sender: sender.capture(0)))
        self._picture = self._director.scene.overlay.add(Sprite(picture, anchor=(0, 0)))
        self._notice = self._director.scene.overlay.add(Node())
        lines = [line[:_MOST_OF_A_LINE] for line in text.encode(errors="replace").decode().expandtabs(4).splitlines()]
        # The marks under a source line only line up in a font of one width.
        self._text = "\n".join(line for line in lines if line.strip(" ^~"))[-_MOST_CHARACTERS:]
        self._size = 0, 0

    def step(self) -> None:
        if self._size != self._director.size:
            self._lay_out()
        self._director.step()

    def _lay_out(self) -> None:
        """At the bottom, so that what a long traceback loses is its start."""
        width, height = self._size = self._director.size
        self._picture.scale = width / self._picture.size[0], height / self._picture.size[1]
        em = max(8, height / _LINES_A_SCREEN)
        label = Label(self._text, font_size=em, max_width=max(em, width - 2 * em), color=_TEXT, anchor=(0, 0))
        label.position = em, em
        self._notice.detach()
        self._notice = self._director.scene.overlay.add(Node())
        self._notice.add(Rectangle((width, label.size[1] + 2 * em), anchor=(0, 0), color=_PANEL))
        self._notice.add(label)

    def close(self) -> None:
        """Leaves the bare picture, or the next error would be drawn over this one."""
        with contextlib.suppress(RendererError), self._director:
            self._notice.detach()
            self._director.step()
            self._director.sync()
