"""Materials: a user's fragment shader, with its named textures and uniforms."""

import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, Self

import numpy as np

from logic_proc.resources.texture import TextureSource, as_texture
from logic_proc.store.resource import Resource

MAX_TEXTURES = 7  # GL 3.3 promises 16 texture units, and the renderer needs nine
MAX_PASSES = 16

_RESERVED = re.compile(r"picture|pass_index|pixel_ratio|sample_texture|texture_size|effect|main|(t2d|T2D|gl)_.*")


class _Inputs(MutableMapping[str, Any]):
    """A dict that checks what goes in, and tells its material."""

    def __init__(self, check: Callable[[Any, str], Any], limit: float = np.inf) -> None:
        self._values: dict[str, Any] = {}
        self._check, self._limit = check, limit
        self.on_change: Callable[[], None] = lambda: None

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self._values:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise ValueError(f"{name!r} is not a GLSL name")
            if _RESERVED.fullmatch(name):
                raise ValueError(f"{name!r} is a name that every material already has, or that is reserved")
            if len(self._values) >= self._limit:
                raise ValueError(f"a material takes at most {self._limit} textures")
        self.on_change()
        self._values[name] = self._check(value, name)

    def __delitem__(self, name: str) -> None:
        self.on_change()
        del self._values[name]


def _uniform_value(value: Any, name: str) -> Any:
    numbers = np.array(value)
    if numbers.dtype.kind not in "buif" or not numbers.size or np.isnan(numbers).any():
        raise ValueError(f"the uniform {name!r} takes a number or several, none NaN, not {value!r}")
    numbers.flags.writeable = False  # a write in place would never reach the renderer
    return numbers if isinstance(value, np.ndarray | list) else value


class Material(Resource):
    """`fragment` is GLSL that defines `vec4 effect(vec2 uv)`. Nodes that share a material can batch.

    `.textures` and `.uniforms` can be changed like dicts. On a group, the shader runs `passes` times,
    each on the result of the one before, and reads the count so far in `pass_index`.
    """

    t2d_command = "material"
    t2d_effect = ""  # the name of one that the renderer has built in

    def __init__(
        self,
        fragment: str,
        *,
        textures: Mapping[str, TextureSource] | None = None,
        uniforms: Mapping[str, Any] | None = None,
        passes: int = 1,
    ) -> None:
        if not isinstance(fragment, str):
            raise TypeError(f"a material takes GLSL source as a string, not {type(fragment).__name__}")
        if passes not in range(1, MAX_PASSES + 1):
            raise ValueError(f"passes must be from 1 to {MAX_PASSES}, not {passes!r}")
        self._t2d_fragment, self.t2d_passes = fragment.removeprefix("\ufeff"), int(passes)
        self._t2d_textures = _Inputs(lambda source, _: as_texture(source), MAX_TEXTURES)
        self._t2d_uniforms = _Inputs(_uniform_value)
        self._t2d_textures.update(textures or {})
        self._t2d_uniforms.update(uniforms or {})
        super().__init__()
        self._t2d_textures.on_change = self._t2d_uniforms.on_change = self._t2d_change_notice()

    def __copy__(self) -> Self:
        """The same shader, with textures and uniforms that change on their own."""
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), t2d_id=0)
        Material.__init__(
            clone, self._t2d_fragment, textures=self._t2d_textures, uniforms=self._t2d_uniforms, passes=self.t2d_passes
        )
        return clone

    @property
    def textures(self) -> MutableMapping[str, Any]:
        return self._t2d_textures

    @property
    def uniforms(self) -> MutableMapping[str, Any]:
        return self._t2d_uniforms

    def t2d_fields(self) -> dict[str, Any]:
        return {
            "effect": self.t2d_effect,
            "source": self._t2d_fragment,
            "passes": self.t2d_passes,
            "textures": [(name, texture.t2d_id) for name, texture in self._t2d_textures.items()],
            "uniforms": [(name, np.ravel(value).astype(float).tolist()) for name, value in self._t2d_uniforms.items()],
        }
