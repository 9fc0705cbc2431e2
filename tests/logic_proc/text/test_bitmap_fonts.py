"""BMFont files: a small font written here in each format, and real ones."""

import struct

import numpy as np
import pytest
from PIL import Image

from tandem2d import AssetError, BitmapFont, Label

KEYS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
CHARS = [(32, 0, 0, 0, 0, 0, 0, 3, 0, 15), (65, 1, 2, 4, 6, 1, 2, 7, 0, 15), (66, 3, 0, 5, 7, -1, 4, 6, 1, 15)]
PAGES = np.random.default_rng(0).integers(1, 256, (2, 8, 8, 4), np.uint8)
RECORDS = [
    ("info", {"face": "Two Words", "size": -10, "unicode": 1}),
    ("common", {"lineHeight": 12, "base": 9, "packed": 0}),
    *(("page", {"id": number, "file": f"art/page {number}.png"}) for number in range(2)),
    *(("char", dict(zip(KEYS, char, strict=True))) for char in CHARS),
    ("kerning", {"first": 65, "second": 66, "amount": -1}),
    ("kerning", {"first": 32, "second": 65, "amount": 2}),
]


def spell(form, quoted):
    pairs = [(tag, " ".join(quoted(*pair) for pair in record.items())) for tag, record in RECORDS]
    return "".join(form.format(*pair) for pair in pairs)


def block(kind, data):
    return struct.pack("<BI", kind, len(data)) + data


TEXT = spell("{} {}\n", lambda key, value: f'{key}="{value}"' if isinstance(value, str) else f"{key}={value}").encode()
XML = ("<font>\n" + spell("<{} {}/>\n", '{}="{}"'.format) + "</font>").encode()
BINARY = b"".join(
    [
        b"BMF\3",
        block(1, struct.pack("<hB11x", -10, 0x40) + b"Two Words\0"),
        block(2, struct.pack("<HH11x", 12, 9)),
        block(3, b"art/page 0.png\0art/page 1.png\0"),
        block(4, b"".join(struct.pack("<IHHHHhhhBB", *char) for char in CHARS)),
        block(5, struct.pack("<IIhIIh", 65, 66, -1, 32, 65, 2)),
    ]
)


@pytest.fixture
def load(tmp_path):
    def write_and_load(data, pages=PAGES, **options):
        folder = tmp_path / "我的 fonts"
        (folder / "art").mkdir(parents=True, exist_ok=True)
        for number, page in enumerate(pages):
            Image.fromarray(page).save(folder / "art" / f"page {number}.png")
        (folder / "small.fnt").write_bytes(data)
        return BitmapFont.load(folder / "small.fnt", **options)

    return write_and_load


def drawn(director, text, font, **attributes):
    label = director.scene.add(Label(text, font=font, anchor=(0, 1), y=director.size[1], **attributes))
    director.step()
    label.detach()
    return director.screenshot()[..., :3]


def expected(pages):
    """'AB A' above 'B' would start, by the format's rules, at these pens and line tops."""
    picture = np.zeros((64, 64, 3))
    for char, pen, top in ((1, 0, 0), (2, 7 - 1, 0), (1, 6 + 6 + 3 + 2, 0), (2, 3, 12)):
        _, x, y, width, height, left, down, _, page, _ = CHARS[char]
        glyph = pages[page][y : y + height, x : x + width].astype(float)
        picture[top + down :, pen + left :][:height, :width] = glyph[..., :3] * glyph[..., 3:] / 255
    return picture


def white(coverages):
    return [np.dstack([np.full((8, 8, 3), 255), coverage]) for coverage in coverages]


def assert_shows(director, font, pages):
    assert np.abs(drawn(director, "AB A\n B", font) - expected(pages)).max() <= 1


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        XML,
        BINARY,
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf\n" + XML,
        XML.decode().encode("utf-16"),
        TEXT.replace(b"art/page", b"ART\\Page").replace(b" x", b"\t x"),
        TEXT.replace(b"chnl=15", b'chnl=15 letter="""').replace(b"Two", b"Tw\xf6") + b"chars count=99",
    ],
    ids=["text", "xml", "binary", "bom-crlf", "bom-xml", "utf16-xml", "windows-names", "odd-letters"],
)
def test_every_spelling_draws_the_same_pages_offsets_and_kerning(director, load, data):
    font = load(data)
    assert (font.size, font.line_height, font.characters) == (10, 12, " AB")
    assert Label("AB A\n B", font=font).size == (24, 24)
    assert_shows(director, font, PAGES)


def test_a_page_named_with_the_artists_folder_is_found_beside_the_file(director, load, tmp_path):
    load(TEXT)
    file = tmp_path / "我的 fonts" / "art" / "moved.fnt"
    file.write_bytes(TEXT.replace(b"art/", b"C:\\Users\\artist\\"))
    assert_shows(director, BitmapFont.load(file), PAGES)


def test_a_font_named_by_its_path_shows_pages_that_were_saved_again(director, load, tmp_path):
    file, inverse = tmp_path / "我的 fonts" / "small.fnt", [page[..., [2, 0, 1, 3]] for page in PAGES]
    for pages in PAGES, inverse:
        load(TEXT, pages)
        assert_shows(director, file, pages)


def test_packed_channels_give_white_glyphs(director, load):
    data = TEXT.replace(b"packed=0", b"packed=1").replace(b"page=0 chnl=15", b"page=0 chnl=4")
    assert_shows(director, load(data.replace(b"chnl=15", b"chnl=1")), white([PAGES[0, ..., 0], PAGES[1, ..., 2]]))


def test_a_grey_page_without_alpha_is_coverage(director, load):
    font = load(TEXT, PAGES[..., 0])
    director.background = (0, 0, 255)
    picture = drawn(director, "AB A\n B", font)
    assert np.abs(picture - expected(white(PAGES[..., 0])))[..., 0].max() <= 1 and picture[..., 2].min() >= 254


def test_a_page_may_lie_within_a_larger_image(director, load):
    assert_shows(director, load(TEXT, np.pad(PAGES, [(0, 0), (5, 0), (3, 0), (0, 0)]), offset=(3, 5)), PAGES)


def test_font_size_scales_the_glyphs(director, load):
    picture = drawn(director, "AB A\n B", load(TEXT, filter="nearest"), font_size=20)
    assert np.abs(picture - expected(PAGES).repeat(2, 0).repeat(2, 1)[:64, :64]).max() <= 1


def test_a_missing_character_shows_the_stand_in_or_else_a_fallback(director, load):
    assert Label("xyz", font=load(TEXT)).size.x == Label("xyz", font_size=10).size.x
    with_stand_in = load(TEXT.replace(b"id=65", b"id=-1"))
    assert np.array_equal(drawn(director, "x\u200dy", with_stand_in), drawn(director, "AA", load(TEXT)))


def test_a_font_in_a_windows_character_set_is_mapped_to_unicode(load):
    assert (
        load(TEXT.replace(b"unicode=1", b'unicode=0 charset="RUSSIAN"').replace(b"id=66", b"id=198")).characters
        == " AЖ"
    )


def test_an_outline_is_refused(load):
    with pytest.raises(ValueError, match="outline"):
        Label("A", outline=1, font=load(TEXT))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a BMFont"),
        (b'{"chars": []}', "not a BMFont"),
        (TEXT[: TEXT.index(b"char ")], "no characters"),
        (TEXT[: TEXT.index(b"yoffset=4")], "is missing"),
        (TEXT.replace(b"page 1", b"gone"), "gone.png: no such file"),
        (TEXT.replace(b"page=1", b"page=2"), "page 2"),
        (TEXT.replace(b"width=5", b"width=6"), "66 reaches outside"),
        (TEXT.replace(b"width=5", b"width=-2"), "66 reaches outside"),
        (TEXT.replace(b"xadvance=7", b"xadvance=nan"), "xadvance='nan'"),
        (TEXT + b"distanceField fieldType=msdf", "distance-field"),
        (XML[:-20], "line"),
        (BINARY[:-3], "cut short"),
        (BINARY.replace(b"BMF\3", b"BMF\2"), "version 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(load, data, cause):
    with pytest.raises(AssetError, match=rf"small\.fnt: .*{cause}"):
        load(data)


def test_real_fonts(open_director, samples):
    director, pictures = open_director((320, 96), background=(0, 90, 0)), {}
    for path in (samples / "bmfonts").glob("*/*"):
        if path.name == "msdf.fnt":
            with pytest.raises(AssetError, match=r"msdf\.fnt: distance-field"):
                BitmapFont.load(path)
        elif path.suffix != ".png":
            font = BitmapFont.load(path, offset=(0, 128 * (path.name == "geneva-32.fnt")))
            assert set("ABCD") <= set(font.characters)
            pictures[path.stem] = drawn(director, "ABCD AVAé", font)
            assert (pictures[path.stem] != (0, 90, 0)).any()
    assert np.array_equal(pictures["trebuchet-ms-bin"], pictures["trebuchet-ms-text"])
    assert np.array_equal(pictures["trebuchet-ms-xml"], pictures["trebuchet-ms-text"])


@pytest.mark.pictures
def test_bold_and_italic_move_whole_pixels(director, load):
    font = load(TEXT, np.full((2, 8, 8, 4), 255, np.uint8), filter="nearest")
    plain, bold, italic = (
        drawn(director, text, font, markup=True)[2:8, :, 0] for text in ("A", "[b]A[/b]", "[i]A[/i]")
    )
    assert np.array_equal(bold, plain | np.roll(plain, 1, axis=1))
    assert np.array_equal(italic[0], np.roll(plain[0], 1)) and np.array_equal(italic[-1], plain[-1])
