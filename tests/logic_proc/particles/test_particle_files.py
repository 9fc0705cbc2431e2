"""Particle Designer's plists."""

import base64
import gzip
import io
import plistlib

import numpy as np
import pytest
from PIL import Image

from logic_proc.particles import designer_plist
from tandem2d import AssetError, Particles

TEXEL, TINT, BACKGROUND = np.array([255, 200, 100, 128]), np.array([1, 0.5, 1, 0.5]), np.array([40, 80, 120])


def encoded(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).save(file, kind)
    return file.getvalue()


def embedded(content):
    return base64.encodebytes(gzip.compress(content)).decode()


DOT = encoded(np.tile(TEXEL, (4, 4, 1)))


@pytest.fixture
def write(tmp_path):
    def write_plist(**changes):
        document = {
            "maxParticles": 100.0,
            "particleLifespan": 2.0,
            "duration": -1.0,
            "startParticleSize": 16.0,
            "finishParticleSize": -1.0,
            "textureFileName": "dot.png",
            "textureImageData": embedded(DOT),
        }
        for end in ("start", "finish"):
            document |= {f"{end}Color{name}": 1.0 for name in ("Red", "Green", "Blue", "Alpha")}
        path = tmp_path / "火 effect.plist"
        path.write_bytes(plistlib.dumps({k: v for k, v in (document | changes).items() if v is not None}))
        return path

    return write_plist


def one_particle(director, path, dt=0):
    particles = director.scene.add(Particles.load(path, filter="nearest", rate=0, burst=1, position=(32, 32)))
    director.step(dt)
    return particles


def test_keys_become_settings(write):
    path = write(angle=90, angleVariance=-10, speed="50", gravityy=-9.5, radialAcceleration=3, radialAccelVariance=1)
    particles = Particles.load(path, name="fire")
    assert (particles.rate, particles.max_particles, particles.duration, particles.end_size) == (50, 100, None, None)
    assert (particles.angle, particles.speed, particles.gravity) == ((80, 100), 50, (0, -9.5))
    assert (particles.radial_acceleration, particles.space, particles.name) == ((2, 4), "world", "fire")


@pytest.mark.parametrize("flip", [1, -1])
def test_a_radius_emitter_starts_opposite_its_angle_and_y_can_be_flipped(director, write, flip):
    path = write(emitterType=1.0, maxRadius=20, minRadius=10, rotatePerSecond=90, yCoordFlipped=flip)
    assert one_particle(director, path, 1).positions[0] == pytest.approx((32, 32 - 15 * flip), abs=1e-3)


def test_a_lifespan_of_zero_with_a_variance_keeps_the_emitter_full(director, write):
    particles = director.scene.add(Particles.load(write(particleLifespan=0, particleLifespanVariance=2), seed=0))
    for _ in range(30):
        director.step(1 / 60)
    assert 90 < particles.count <= 100


@pytest.mark.parametrize("pair", [(770, 1), (770, 771), (770, 772), (1, 771), (1, 1), (1, 769), (775, 1)], ids=str)
def test_blends_give_what_gl_gives(open_director, write, pair):
    director = open_director(background=BACKGROUND)
    tint = dict(
        zip(("startColorRed", "startColorGreen", "startColorBlue", "startColorAlpha"), TINT.tolist(), strict=True)
    )
    one_particle(director, write(blendFuncSource=pair[0], blendFuncDestination=float(pair[1]), **tint))
    source, alpha, under = TEXEL[:3] / 255 * TINT[:3], TEXEL[3] / 255 * TINT[3], BACKGROUND / 255
    if pair[0] != 770:  # these are meant for premultiplied textures, and 1/771 for premultiplied colours too
        source *= alpha if pair == (1, 771) else TEXEL[3] / 255
    factors = {1: 1, 769: 1 - source, 770: alpha, 771: 1 - alpha, 772: 1, 775: 1 - under}
    expected = source * factors[pair[0]] + under * factors[pair[1]]
    assert director.screenshot()[32, 32, :3] == pytest.approx(255 * expected, abs=2)


@pytest.mark.parametrize("form", ["PNG", "TIFF", "bare", "data", "file"])
def test_the_image_is_upright_and_square_however_it_is_stored(director, write, tmp_path, form):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 4, 3))
    content = encoded(pixels, "TIFF" if form == "TIFF" else "PNG")
    data = {"bare": base64.b64encode(content).decode(), "data": gzip.compress(content), "file": ""}
    (tmp_path / "Dot.PNG").write_bytes(content if form == "file" else DOT)
    path = write(textureImageData=data.get(form, embedded(content)), textureFileName="C:\\art\\dot.png")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    particles = one_particle(director, path)
    assert (director.screenshot()[24:40, 24:40, :3] == pixels.repeat(8, axis=0).repeat(4, axis=1)).all()
    assert Particles.load(path, filter="nearest").texture is particles.texture


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"maxParticles": None}, "no maxParticles"),
        ({"maxParticles": 5e6}, "limit"),
        ({"particleLifespan": 0}, "no particle live"),
        ({"speed": "fast"}, "speed must be a number"),
        ({"gravityx": float("nan")}, "gravityx"),
        ({"emitterType": 2}, "emitterType 2"),
        ({"blendFuncSource": 0, "blendFuncDestination": 768}, "blend function 0/768"),
        ({"textureImageData": embedded(DOT)[:-21]}, "embedded image"),
        ({"textureImageData": embedded(b"no image")}, "embedded image"),
        ({"textureImageData": embedded(bytes(2000))}, "limit of 1,000 bytes"),
        ({"textureImageData": None}, "dot.png: no such file"),
        ({"textureImageData": None, "textureFileName": None}, "pass a texture"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(write, monkeypatch, changes, cause):
    monkeypatch.setattr(designer_plist, "MAX_IMAGE_BYTES", 1000)
    with pytest.raises(AssetError, match=f"火 effect.plist.*{cause}"):
        Particles.load(write(**changes))


def test_a_truncated_file_is_refused(write):
    path = write()
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(AssetError, match="not a valid property list"):
        Particles.load(path)


def test_real_files_draw(director, samples):
    paths = sorted(samples.glob("particles/cocos2d-objc/*.plist"))
    assert paths
    for path in paths:
        particles = director.scene.add(Particles.load(path, position=(32, 32), scale=0.2, prewarm=1, seed=0))
        director.step(0.1)
        assert director.screenshot()[..., :3].any(), path
        particles.detach()
    with pytest.raises(AssetError, match=r"Phoenix\.plist.*embedded image"):
        Particles.load(samples / "particles/cocos2d-objc-damaged/Phoenix.plist")
