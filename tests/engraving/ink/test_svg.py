import pytest

from castoff.engraving.errors import EngineFailed
from castoff.engraving.ink.svg import read_shapes

SQUARE = 'd="M0,0 L10,0 L10,10 L0,10 L0,0"'


def shapes(*elements):
    """On a page where ten units make a space."""
    page = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 1400">{"".join(elements)}'
    return read_shapes(f"{page}</svg>".encode(), 100)


def test_a_glyph_stands_where_its_matrix_puts_it():
    (note,) = shapes(f'<path class="Note" transform="matrix(2,0,0,3,100,200)" {SQUARE}/>')
    assert note.box == pytest.approx((10, 20, 12, 23))
    assert note.ink.area == pytest.approx(6)


def test_a_curve_reaches_as_far_as_its_ink_and_not_its_control_points():
    (slur,) = shapes('<path class="SlurSegment" d="M0,100 C0,60 80,60 80,100"/>')
    assert slur.box == pytest.approx((0, 7, 8, 10))


def test_a_line_is_as_thick_as_its_pen_and_no_longer():
    pen = 'fill="none" stroke="#000007" stroke-width="2"'
    (line,) = shapes(f'<polyline class="HairpinSegment" {pen} points="10,50 90,50"/>')
    assert (line.colour, line.box) == (7, pytest.approx((1, 4.9, 9, 5.1)))


def test_the_bowl_of_a_letter_counts_as_ink():
    (letter,) = shapes('<path class="Lyrics" d="M0,0 L30,0 L30,30 L0,30 M9,9 L20,9 L20,20 L9,20"/>')
    assert letter.ink.area == pytest.approx(9)


def test_a_picture_fills_its_frame_and_names_no_mark():
    (image,) = shapes('<image class="Image" fill="#000003" x="10" y="20" width="30" height="40"/>')
    assert (image.colour, image.box) == (0, pytest.approx((1, 2, 4, 6)))


@pytest.mark.parametrize(
    "attributes",
    [
        f'class="" fill="#000000" {SQUARE}',
        f'class="Text" fill="#ffffff" {SQUARE}',
        f'class="Text" fill-opacity="0" {SQUARE}',
        'class="Text" d=""',
    ],
    ids=["the paper", "white", "transparent", "empty"],
)
def test_what_cannot_be_seen_is_no_ink(attributes):
    assert shapes(f"<path {attributes}/>") == []


@pytest.mark.parametrize("element", ["<path", '<path class="Note" d="M1,x"/>'])
def test_a_page_that_cannot_be_read_is_the_engines_failure(element):
    with pytest.raises(EngineFailed, match="drew a page that cannot be read"):
        shapes(element)
