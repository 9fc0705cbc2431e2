"""Reading markup, and laying rich text out, with no Director."""

import random

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from logic_proc.text import installed
from tandem2d import AssetError, Label, Texture
from tests.logic_proc.text.test_font_formats import box
from tests.logic_proc.text.test_text_layout import face_files, needs


def rich(text, **options):
    return Label(text, markup=True, **options)


def save_member(path, weight=400, is_italic=False, is_variable=False, advance=1500):
    """Of the family Blocks. Its A is a square of one em, which `wght` takes to two ems wide at 900."""
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "A"])
    builder.setupCharacterMap({ord("A"): "A"})
    builder.setupGlyf({".notdef": box(0, 10), "A": box(0, 1000)})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "A": (advance, 0)})
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": "Blocks", "styleName": path.stem})
    builder.setupOS2(usWeightClass=weight, fsSelection=int(is_italic))
    builder.setupPost(italicAngle=-10 * is_italic)
    builder.updateHead(macStyle=2 * is_italic)
    if is_variable:
        builder.setupFvar([("wght", 400, 400, 900, "Weight")], [{"location": {"wght": 650}, "stylename": "Semi Bold"}])
        wider = [(0, 0), (0, 0), (1000, 0), (1000, 0), (0, 0), (1000, 0), (0, 0), (0, 0)]
        builder.setupGvar({"A": [TupleVariation({"wght": (0, 1, 1)}, wider)]})
    builder.font.flavor = "woff" if path.suffix == ".woff" else None
    builder.save(path)
    return str(path)


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        ("ab[blink]c", 2, "the tags are"),
        ("a\n [b]c", 3, r"line 2, column 2.*never closed"),
        ("[b][i]a[/b][/i]", 7, r"\[/i\] must come first"),
        ("a[/u]", 1, "no tag is open"),
        ("[[[b", 2, "no ]"),
        ("[b=1]", 0, "takes no value"),
        ("[color]", 0, "needs a value"),
        (".[color=gren]", 1, "did you mean 'green'"),
        ("[size=0]", 0, "a size is"),
        ("[size=1e9]", 0, "a size is"),
        ("[img=cion]", 0, "did you mean 'coin'"),
        ("".join(f"[size={n}]" for n in range(10, 50)), 32 * 9, "more different sizes"),
        ("[b]" * 30_000, 60_000, "more tags"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_markup_names_its_place_and_changes_nothing(text, at, cause):
    label = rich("[b]ok[/b]", images={"coin": Texture.from_array([[9]])})
    with pytest.raises(ValueError, match=f"index {at} .*{cause}"):
        label.text = text
    assert (label.text, label.plain_text) == ("[b]ok[/b]", "ok")


def test_any_text_is_laid_out_or_refused_and_escaped_text_is_only_text():
    chance, images = random.Random(1), {"a": Texture.from_array([[9, 9]])}
    pieces = [*"[]/=a \n\t\xadאب\u0301", "[[", "[img=a]", "[b]{}[/b]", "[i]{}[/i]", "[size=9]{}[/size]", "[u]{}[/u]"]

    def made(depth):
        chosen = chance.choices(pieces, k=chance.randint(0, 4))
        return "".join(piece.format(made(depth - 1) if depth else "fi") for piece in chosen)

    for text in (made(2) for _ in range(80)):
        assert rich(Label.escape(text), max_width=30).size == Label(text, max_width=30).size
        try:
            assert min(rich(text, images=images, max_width=30, align="justify").size) >= 0
        except ValueError as error:
            assert "bad markup at index" in str(error)


def test_colours_move_no_glyph_but_part_a_ligature():
    needs("אב")
    plain = Label("AVATAR אב 12 אב goes on", max_width=70).t2d_layout()
    tagged = rich("A[color=red]VA[/color]TAR א[u]ב 12 א[/u]ב go[s]es o[/s]n", max_width=70).t2d_layout()
    assert len(plain.line_x) > 2 and all(map(np.array_equal, plain[:-1], tagged[:-1]))
    assert [len(each.t2d_layout().glyphs) for each in (Label("fi"), rich("f[u]i[/u]"))] == [1, 2]


def test_arabic_stays_joined_through_a_bold_letter():
    needs("ببب")

    def forms(label):
        return [label.t2d_style.font.locate(glyph)[1] for glyph in label.t2d_layout().glyphs]

    plain, bold, mixed = (forms(rich(text)) for text in ("ببب", "[b]ببب[/b]", "ب[b]ب[/b]ب"))
    assert len({*plain}) == 3 and mixed == [plain[0], bold[1], plain[2]]


def test_sizes_and_images_take_their_room_and_wrap():
    small, large = Label("Wo").size, Label("Wo", font_size=32).size
    for text in ("[size=32]Wo[/size]", "[size=200%]Wo[/size]", "[size=64][size=50%]Wo[/size][/size]"):
        assert rich(text).size == large
    assert rich("Wo [size=32]Wo[/size] Wo", max_width=large.x).size == (large.x, large.y + 2 * small.y)
    images = {"bar": Texture.from_array(np.full((2, 6), 9))}
    assert rich("[img=bar]" * 3, images=images, max_width=100).size == (96, 2 * small.y)


def test_justified_lines_fill_the_width_but_for_a_paragraphs_last():
    layout = Label("aa b cc dddd e\nf g", max_width=70, align="justify").t2d_layout()
    widths = np.bincount(layout.lines, layout.advances)
    assert len(widths) == 3 and abs(widths[0] - 70) < 0.01 and (widths[1:] < 60).all() and not layout.line_x[1:].any()


@pytest.mark.parametrize("suffix", [".ttf", ".woff"])
def test_the_familys_own_faces_beside_it_are_used_and_else_made(tmp_path, suffix):
    regular, bold, italic = (tmp_path / f"blocks-{name}{suffix}" for name in ("r", "b", "i"))
    save_member(regular), save_member(bold, 700, advance=2000), save_member(italic, is_italic=True, advance=1000)
    save_member(tmp_path / f"blocks-l{suffix}", 300), (tmp_path / "blocks-x.ttf").write_text("damaged")
    found = {tag: rich(tag, font=regular, font_size=100) for tag in ("[b]A[/b]", "[i]A[/i]", "[b][i]A[/i][/b]")}
    assert [(*face_files(label), label.size.x) for label in found.values()] == [
        (bold, 200),
        (italic, 100),
        (italic, 105),
    ]


def test_a_variable_font_by_axis_instance_and_tag(tmp_path, monkeypatch):
    path = save_member(tmp_path / "blocks.ttf", is_variable=True)
    monkeypatch.setattr(installed, "_files", lambda: {tmp_path / "blocks.ttf": "blocks"})
    fonts = [path, f"{path}#wght=525.0", f"{path}#0#semibold", "Blocks Semi Bold", "Blocks#wght=900"]
    assert [Label("A", font=font, font_size=100).size.x for font in fonts] == [150, 175, 200, 200, 250]
    assert rich("[b]A[/b]", font=path, font_size=100).size.x == 210
    assert Label("AV", font="#kern=0", font_size=100).size.x > Label("AV", font_size=100).size.x
    for settings, cause in {"wght=50": "400 to 900", "wgth=500": "axes are wght", "Heavy": "only Semi Bold"}.items():
        with pytest.raises(AssetError, match=f"blocks.ttf.*{cause}"):
            Label(font=f"{path}#{settings}")


def test_a_subclass_keeps_its_own_use_of_these_names():
    class Card(Label):
        revealed = False

        def __init__(self):
            super().__init__("[ace]")
            self.images, self.markup, self.plain_text = [1, 2], "<b>", "mine"

    card = Card()
    assert (card.revealed, card.images, card.markup, card.plain_text) == (False, [1, 2], "<b>", "mine")
    assert card.t2d_style == Label().t2d_style
    for name, value, error in [("revealed", True, TypeError), ("revealed", -1, ValueError), ("images", [], TypeError)]:
        with pytest.raises(error, match=name):
            Label(**{name: value})
