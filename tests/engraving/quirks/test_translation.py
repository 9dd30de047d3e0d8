"""What the copy for MuseScore 4.0 holds. That 4.0 draws it is tested with the engine."""

import pytest

from castoff.engraving.ink.colours import coloured
from castoff.engraving.quirks import translation
from castoff.engraving.score import archive, xml
from tests.support.marks import dynamic, line, marked, placed, text
from tests.support.scores import as_draft, bar, lyric, note, score


def translated(draft, cjk_family=None):
    files = archive.unzip(translation.engine_copy(draft, cjk_family))
    return xml.parse(files["score.mscx"]), xml.parse(files[archive.STYLE])


def with_music(music):
    return translated(as_draft(score([bar(music)])))[0]


@pytest.mark.parametrize(
    ("music", "path", "value"),
    [
        ("<KeySig><concertKey>3</concertKey></KeySig>", "KeySig/accidental", "3"),
        (
            "<KeySig><concertKey>0</concertKey><actualKey>2</actualKey></KeySig>",
            "KeySig/accidental",
            "2",
        ),
        ("<Harmony><harmonyInfo><bass>15</bass></harmonyInfo></Harmony>", "Harmony/base", "15"),
        (text("dolce", tag="Expression"), "StaffText[placement='below']/text", "dolce"),
        (
            note(inside="<Ornament><subtype>ornamentTurn</subtype></Ornament>"),
            "Articulation/subtype",
            "ornamentTurn",
        ),
        (
            note(inside="<TremoloSingleChord><subtype>r16</subtype></TremoloSingleChord>"),
            "Tremolo/subtype",
            "r16",
        ),
        (dynamic(inside="<direction>up</direction>"), "Dynamic/placement", "above"),
        (text(inside="<family>Arial</family>"), "StaffText/family", "FreeSans"),
    ],
    ids=lambda value: value if "/" in value and "<" not in value else "",
)
def test_a_newer_form_is_written_in_the_older(music, path, value):
    assert with_music(music).findtext(f".//{path}") == value


def test_the_style_goes_where_and_as_the_old_reader_wants_it():
    root, sheet = translated(as_draft(score([bar()], style={"spatium": 2})))
    assert (root.get("version"), sheet.get("version")) == ("4.00", "4.00")
    assert (root.find("Score/Style"), sheet.findtext("Style/Spatium")) == (None, "2")


def test_a_lock_becomes_a_line_break_on_each_side_but_spoils_no_page_break():
    draft = as_draft(score([bar(), bar(), bar(breaks="page"), bar(), bar()], locks=[(2, 3)]))
    found = [m.findtext("LayoutBreak/subtype") for m in translated(draft)[0].iter("Measure")]
    assert found == ["line", None, "page", None, None]
    assert "no system locks" in translation.warnings(draft)[0]


def test_a_syllables_sideways_offset_is_halved_because_it_will_count_twice():
    root = with_music(note(inside=f"<Lyrics>{placed((3, 4))}<text>la</text></Lyrics>"))
    assert dict(root.find(".//Lyrics/offset").attrib) == {"x": "1.5", "y": "4"}


def test_every_segment_that_a_slur_may_have_gets_its_colour():
    start, end = line("Slur", 2, inside="")
    draft = as_draft(score([bar(note(inside=start)), bar(), bar(note(inside=end))]))
    slur = translated(coloured(draft))[0].find(".//Slur")
    assert [segment.find("color").get("b") for segment in slur.iter("SlurSegment")] == ["1"] * 3


def test_only_text_that_needs_the_japanese_font_is_given_it():
    draft = as_draft(score([marked(text()), bar(note(inside=lyric("さくら")) * 4)]))
    root, _ = translated(draft, "IPAexGothic")
    assert root.find(".//Lyrics/text/font").get("face") == "IPAexGothic"
    assert root.find(".//StaffText/text/font") is None


def test_what_has_no_older_form_is_warned_of():
    tied = note().replace("<Note>", "<Note><PartialTie/>")
    assert "partial ties" in translation.warnings(as_draft(score([bar(tied)])))[0]
    assert translation.warnings(as_draft(score([bar()]))) == []
