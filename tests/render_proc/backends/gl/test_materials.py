"""Users' shaders on sprites, batches and groups, and the effects built on them."""

import copy

import numpy as np
import pytest

import tandem2d as t2d
from tandem2d import Blur, ColorMatrix, Group, Material, Rectangle, RenderTexture, ShaderError, Sprite, Texture
from tests.support.compositor import drawn

pytestmark = pytest.mark.gl

PLAIN = "vec4 effect(vec2 uv) { return sample_texture(picture, uv); }"
INVERT = "vec4 effect(vec2 uv) { vec4 c = sample_texture(picture, uv); return vec4(c.a - c.rgb, c.a); }"


def noise(seed, side=16):
    return np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)


def sprite_of(pixels, **attributes):
    return Sprite(Texture.from_array(pixels[::-1]), anchor=(0, 0), **attributes)


def corner(director, side=16):
    return drawn(director)[:side, :side, :3]


def covering(material):
    return Rectangle((200, 200), material=material)


def test_seven_named_textures_of_every_kind(director):
    target = RenderTexture((16, 16))
    target.add(sprite_of(noise(0)))
    textures = {"t0": target.texture}
    for number, padding in enumerate([0, 5, 1100, 0, 7, 1200], 1):
        padded = np.pad(noise(number)[::-1], ((0, 3), (padding, 0), (0, 0)))
        textures[f"t{number}"] = Texture.from_array(padded, mipmaps=number == 4).region(padding, 0, 16, 16)
    choices = "".join(f"which == {number} ? t{number} : " for number in range(7))
    source = f"uniform int which; vec4 effect(vec2 uv) {{ return sample_texture({choices} picture, uv); }}"
    material = Material(source, textures=textures)
    director.scene.add(sprite_of(noise(7), material=material))
    for number in range(8):
        material.uniforms["which"] = number
        assert np.array_equal(corner(director), noise(number))
    material.uniforms["which"], material.textures["t1"] = 1, Texture.from_array(noise(9)[::-1])
    assert np.array_equal(corner(director), noise(9))
    with pytest.raises(ValueError, match="at most 7"):
        material.textures["t7"] = target.texture


@pytest.mark.parametrize(
    ("declaration", "value", "expression"),
    [
        ("float u", 0.2, "u"),
        ("int u", 51, "float(u) / 255.0"),
        ("uint u", 51, "float(u) / 255.0"),
        ("bool u", True, "u ? 0.2 : 1.0"),
        ("vec3 u", (1, 1, 0.2), "u.z"),
        ("mat2 u", [[0, 0.2], [1, 0]], "(u * vec2(0, 1)).x"),
        ("vec2 u[3]", np.array([[0, 0], [0, 0.2], [0, 0]]), "u[1].y"),
        ("float u", 1e300, "u > 9.0 ? 0.2 : 1.0"),
        ("float u", 1, "0.2"),
    ],
)
def test_uniform_types(director, declaration, value, expression):
    source = f"uniform {declaration};\nvec4 effect(vec2 uv) {{ return vec4({expression}); }}"
    director.scene.add(covering(Material(source, uniforms={"u": value})))
    assert drawn(director)[0, 0, 0] == 51


def test_neighbours_with_one_material_batch_and_others_keep_their_own_values(director):
    source = "uniform float k; vec4 effect(vec2 uv) { return vec4(k, texture_size(picture) / 255.0, 1); }"
    one, other = (Material(source, uniforms={"k": k}) for k in (0.2, 0.4))
    for x in range(20):
        director.scene.add(sprite_of(noise(x)[:3, :1], x=x, material=one))
    director.scene.add(t2d.SpriteBatch(Texture.from_array([[0]]), 1, positions=(20.5, 0.5), material=one))
    director.scene.add(Rectangle((1, 1), position=(21.5, 0.5), material=other))
    assert drawn(director)[0, :22, :3].tolist() == [[51, 1, 3]] * 20 + [[51, 1, 1], [102, 1, 1]]
    assert director.stats.draw_calls == 2


def test_the_renderers_own_names_are_free_for_users(director):
    names = "color uv page rect sheet trim texel result share direction unit to_pixels BATCH NUDGE NOWHERE first margin"
    source = "".join(f"uniform float {name};\n" for name in names.split())
    source += "float is_finite(float x) { return x; }\n#define DO 1\n"
    source += f"vec4 effect(vec2 p) {{ return sample_texture(name, p) * is_finite({'+'.join(names.split())}); }}"
    uniforms = dict.fromkeys(names.split(), 0.2 / 17)
    material = Material(source, textures={"name": Texture.from_array([[255]])}, uniforms=uniforms)
    for node in (covering(material), sprite_of(noise(0), material=material), Group(material=material)):
        director.scene.add(node)
        assert drawn(director)[0, 0, 0] == 51
        node.detach()


@pytest.mark.parametrize("name", ["picture", "pass_index", "effect", "t2d_page", "gl_FragCoord", "two words"])
def test_names_that_a_material_cannot_have(name):
    with pytest.raises(ValueError, match=name):
        Material(PLAIN, uniforms={name: 1})


@pytest.mark.parametrize(
    ("source", "inputs", "message"),
    [
        ("// é\n\nvec4 effect(vec2 uv) {\n  return oops;\n}", {}, r"line 4.*oops.*\n +return oops;"),
        ("\ufeff#version 330\r\nvec4 effect(vec2 uv) {\r\n  return oops;\r\n}", {}, r"line 3.*oops"),
        ("vec4 efect(vec2 uv) { return vec4(1); }", {}, r"must define: vec4 effect"),
        (PLAIN, {"uniforms": {"speed": 1}}, "'speed', which its source does not declare"),
        (PLAIN + " // a uniform speed", {"uniforms": {"speed": 1}}, "'speed', which its source does not declare"),
        ("uniform vec4 c; vec4 effect(vec2 uv) { return c; }", {"uniforms": {"c": (1, 2)}}, "takes 4 numbers, not 2"),
        ("uniform sampler2D s; vec4 effect(vec2 uv) { return texture(s, uv); }", {}, r"sample_texture\(s, uv\)"),
        (PLAIN, {"textures": {"input": Texture.from_array([[0]])}}, "texture name 'input'"),
    ],
)
def test_a_faulty_material_raises_in_logic_and_the_rest_is_drawn(director, source, inputs, message):
    director.scene.add(sprite_of(noise(1)))
    director.scene.add(sprite_of(noise(2), x=500, material=Material(source, **inputs)))
    with pytest.raises(ShaderError, match=message):
        drawn(director)
    assert np.array_equal(corner(director), noise(1))


def test_a_group_is_drawn_without_its_faulty_material(director):
    director.scene.add(Group(material=[Material("oops"), Material(INVERT)])).add(sprite_of(noise(1)))
    with pytest.raises(ShaderError):
        drawn(director)
    assert np.array_equal(corner(director), 255 - noise(1))


def test_a_fault_mended_before_use_is_not_reported(director):
    material = Material("uniform vec4 c; vec4 effect(vec2 uv) { return c; }", uniforms={"c": 1})
    drawn(director)
    material.uniforms["c"] = 1, 1, 1, 1
    director.scene.add(covering(material))
    assert drawn(director).all()


def test_a_faulty_material_raises_once_although_its_uniforms_keep_changing(director):
    material = Material("uniform float time; oops", uniforms={"time": 0})
    director.scene.add(covering(material))
    with pytest.raises(ShaderError):
        drawn(director)
    material.uniforms["time"] = 1
    assert not corner(director).any()


def test_a_scenes_material_shades_the_background_but_not_the_overlay(director):
    director.background, director.scene.material = (10, 20, 30), Material(INVERT)
    director.scene.add(sprite_of(noise(1)))
    director.scene.overlay.add(sprite_of(noise(2), x=16))
    picture = drawn(director)[..., :3]
    assert np.array_equal(picture[:16, :32], np.hstack([255 - noise(1), noise(2)]))
    assert (picture[16:] == (245, 235, 225)).all()


def test_a_chain_runs_in_order_and_discarded_pixels_are_clear(director):
    halve = Material("vec4 effect(vec2 uv) { if (uv.x > 0.125) discard; return vec4(0.2, 0.2, 0.2, 1); }")
    director.scene.add(Group(material=[Material(PLAIN), halve, Material(INVERT)])).add(covering(None)).color = 9, 9, 9
    assert drawn(director)[0, :, 0].tolist() == [204] * 8 + [0] * 56


def blurred(picture, sigma):
    reach = int(4 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    for axis in (0, 1):
        picture = np.apply_along_axis(
            lambda line: np.convolve(np.pad(line, reach, "edge"), kernel / kernel.sum(), "valid"), axis, picture
        )
    return picture


@pytest.mark.parametrize("radius", [0, 0.3, 1, 2.5, 9, 60])
def test_blur_is_gaussian(director, radius):
    pixels = noise(3, 8).repeat(8, 0).repeat(8, 1)
    director.scene.add(Group(material=Blur(radius))).add(sprite_of(pixels))
    assert np.abs(corner(director, 64) - blurred(pixels * 1.0, radius or 0.01)).max() <= 3


def test_an_enormous_blur_ends_and_keeps_a_flat_colour(open_director):
    director = open_director((4, 4), background=(10, 20, 30))
    director.scene.material = Blur(1e300)
    assert (drawn(director) == (10, 20, 30, 255)).all()


def test_a_colour_matrix_works_on_straight_colour(director):
    matrix = np.random.default_rng(4).uniform(-0.2, 0.6, (4, 5))
    sprite = director.scene.add(sprite_of(np.dstack([noise(5), np.full((16, 16), 204)]), material=ColorMatrix(matrix)))
    mapped = (np.dstack([noise(5) / 255, np.full((16, 16, 2), (0.8, 1))]) @ matrix.T).clip(0, 1)
    assert np.abs(corner(director) - 255 * mapped[..., :3] * mapped[..., 3:]).max() <= 1.5
    sprite.material = ColorMatrix.saturation(0)
    assert np.abs(corner(director) - 0.8 * (noise(5) @ [0.2126, 0.7152, 0.0722])[..., None]).max() <= 1.5


def test_a_clip_cuts_a_blur_and_does_not_dim_its_edge(director):
    director.scene.add(t2d.Clip((8, 8, 20, 20))).add(Group(material=Blur(3))).add(covering(None))
    assert np.array_equal(drawn(director)[..., 0], np.pad(np.full((20, 20), 255), (8, 36)))


@pytest.mark.parametrize("amount", [0, 0.25, 1])
def test_fill_mixes_toward_a_colour_and_keeps_alpha(director, amount):
    picture = Texture.from_array([[(40, 200, 0, 255), (40, 200, 0, 0)]], filter="nearest")
    director.scene.add(Sprite(picture, anchor=(0, 0), scale=(32, 64), material=ColorMatrix.fill((240, 0, 100), amount)))
    director.step()
    solid, clear = director.screenshot()[9, [9, 50], :3].tolist()
    assert solid == pytest.approx([40 + 200 * amount, 200 - 200 * amount, 100 * amount], abs=1)
    assert clear == [0, 0, 0]


def test_a_copy_of_a_material_changes_alone(director):
    red = Material("uniform vec3 ink; vec4 effect(vec2 uv) { return vec4(ink, 1); }", uniforms={"ink": (1, 0, 0)})
    blue = copy.copy(red)
    blue.uniforms["ink"] = 0, 0, 1
    for material, expected in ((red, [255, 0, 0]), (blue, [0, 0, 255])):
        director.scene.add(covering(material))
        assert corner(director)[0, 0].tolist() == expected


def test_a_material_may_begin_with_directives(director):
    source = f"#version 330 core\n#extension GL_ARB_texture_gather : enable // optional\n{INVERT}"
    director.scene.add(sprite_of(noise(1), material=Material(source)))
    assert np.array_equal(corner(director), 255 - noise(1))


def test_a_colour_matrix_refuses_a_write_in_place():
    with pytest.raises(ValueError, match="read-only"):
        ColorMatrix.saturation(0).matrix[0, 0] = 1
