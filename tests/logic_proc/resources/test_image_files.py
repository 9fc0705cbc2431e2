"""Image files, good and bad, from a path to the screen."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from shm.assets import image_files
from tandem2d import AssetError, Sprite, Texture

NOISE = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)


def encoded(kind, pixels=NOISE, **options):
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, kind, **options)
    return saved.getvalue()


def grey_png(width, height, bits=8, row=b"", transparent=0):
    chunks = [
        b"IHDR" + struct.pack(">IIB4x", width, height, bits),
        b"tRNS" + struct.pack(">H", transparent),
        b"IDAT" + zlib.compress(b"\0" + row),
        b"IEND",
    ]
    framed = [struct.pack(f">I{len(chunk)}sI", len(chunk) - 4, chunk, zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def show(director, source):
    director.scene.add(Sprite(source, anchor=(0, 0)))
    director.step()
    return director.screenshot()[..., :3]


def test_a_missing_file_is_named_at_the_call(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"hero\.png: no such file") as caught:
        Sprite(tmp_path / "hero.png")
    assert isinstance(caught.value, AssetError)


@pytest.mark.parametrize("make", ["mkdir", "mkfifo"])
def test_a_folder_or_a_pipe_is_refused(tmp_path, make):
    getattr(os, make)(tmp_path / "hero.png")
    with pytest.raises(AssetError, match=r"hero\.png: not a file"):
        Texture.load(tmp_path / "hero.png")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an image"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not an image"),
        (encoded("png")[:20], "[Tt]runcated"),
        (grey_png(20_000, 1), "too large"),
        (grey_png(12_000, 12_000), "too large"),
        (grey_png(1 << 20, 1 << 20), "too large"),
    ],
    ids=["empty", "text", "cut header", "wide", "large", "vast"],
)
def test_a_bad_header_is_named_at_the_call(tmp_path, recwarn, content, cause):
    (tmp_path / "hero.png").write_bytes(content)
    with pytest.raises(AssetError, match=rf"hero\.png: .*{cause}"):
        Texture.load(tmp_path / "hero.png")
    assert not recwarn.list


@pytest.mark.parametrize("skip_frames", [False, True])
@pytest.mark.parametrize("kind", ["png", "jpeg", "bmp"])
def test_a_truncated_file_is_named_later_and_loads_once_mended(open_director, tmp_path, kind, skip_frames):
    director, path, whole = open_director(skip_frames=skip_frames), tmp_path / f"hero.{kind}", encoded(kind)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(AssetError, match=rf"hero\.{kind}: .*truncated"):
        show(director, path)
    path.write_bytes(whole)
    assert np.array_equal(show(director, path), Image.open(io.BytesIO(whole)))


@pytest.mark.parametrize("later", [None, b"junk", encoded("png", NOISE[:9])], ids=["deleted", "damaged", "resized"])
def test_a_texture_keeps_the_picture_that_its_file_had_when_it_was_loaded(director, tmp_path, later):
    (path := tmp_path / "hero.png").write_bytes(encoded("png"))
    texture = Texture.load(path)
    path.unlink() if later is None else path.write_bytes(later)
    assert np.array_equal(show(director, texture), NOISE)


def test_a_file_that_is_saved_again_at_once_loads_afresh(director, tmp_path):
    path, textures = tmp_path / "plot.bmp", []
    for shift in range(20):
        path.write_bytes(encoded("bmp", np.roll(NOISE, shift)))
        if os.name != "nt":  # where `stat` has no other time of change
            os.utime(path, (1000, 1000))
        textures.append(Texture.load(path))
        assert Texture.load(path) is textures[-1]
    for shift, texture in enumerate(textures):
        assert np.array_equal(show(director, texture), np.roll(NOISE, shift))


@pytest.mark.parametrize(
    "name", ["英雄 one.png", pytest.param("caf\udce9.png", marks=pytest.mark.linux)], ids=["Chinese", "not UTF-8"]
)
def test_a_relative_path_survives_chdir(director, tmp_path, monkeypatch, name):
    (tmp_path / "我的 游戏").mkdir()
    (tmp_path / "我的 游戏" / name).write_bytes(encoded("png"))
    monkeypatch.chdir(tmp_path / "我的 游戏")
    texture = Texture.load(name)
    monkeypatch.chdir(tmp_path)
    assert np.array_equal(show(director, texture), NOISE)


@pytest.mark.parametrize("kind", ["png", "webp", "tiff"])
def test_a_photo_is_turned_as_its_camera_asks(tmp_path, kind):
    exif, path = Image.Exif(), tmp_path / f"photo.{kind}"
    exif[0x0112] = 6
    path.write_bytes(encoded(kind, NOISE[:20], exif=exif, lossless=True))
    assert image_files.read_size(str(path)) == (20, 64)
    assert np.array_equal(image_files.decode(str(path))[..., :3], np.rot90(NOISE[:20], -1))


def test_damaged_metadata_is_skipped_quietly(director, tmp_path, recwarn):
    (tmp_path / "photo.png").write_bytes(encoded("png", exif=b"Exif\0\0II*\0\x08\0\0\0\x09\0cut"))
    assert np.array_equal(show(director, tmp_path / "photo.png"), NOISE)
    assert not recwarn.list


@pytest.mark.parametrize(("bits", "row"), [(2, b"\x70"), (4, b"\x1f"), (8, b"\1\xff"), (16, b"\0\1\xff\xff")])
def test_a_transparent_grey_at_every_depth(bits, row):
    pixels = image_files.decode(io.BytesIO(grey_png(2, 1, bits, row, transparent=1)))
    assert (pixels[0, 0, 3], pixels[0, 1].tolist()) == (0, [255] * 4)


def test_every_kind_of_png_decodes_to_its_reference_pixels(samples):
    with np.load(samples / "images" / "pngsuite-rgba.npz") as references:
        assert references.files
        for name in references.files:
            pixels = image_files.decode(str(samples / "images" / "pngsuite" / f"{name}.png"))
            assert np.array_equal(pixels, references[name]), name
