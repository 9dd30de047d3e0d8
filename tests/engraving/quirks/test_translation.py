"""What the copy for MuseScore 4.0 holds. That 4.0 draws it is tested with the engine."""

import pytest

from castoff.engraving.ink.colours import coloured
from castoff.engraving.quirks import shortfalls, translation
from castoff.engraving.score import archive, voices, xml
from tests.engraving.parts.music import END_REPEAT, key
from tests.support.marks import dynamic, line, marked, placed, text
from tests.support.scores import as_draft, bar, lyric, note, rest, score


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
        ("<Harmony><parentheses>left</parentheses></Harmony>", "Harmony/leftParen", ""),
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
        ("<StaffText><text>one<br/>two</text></StaffText>", "StaffText/text", "one\ntwo"),
        (text("Capo 2", tag="Capo"), "StaffText/text", "Capo 2"),
        (note(inside="<Arpeggio><span>4</span></Arpeggio>"), "Arpeggio/span", "1"),
        (note(inside="<Arpeggio><span>5</span></Arpeggio>"), "Arpeggio/span", "2"),
        (
            note(inside="<Articulation><anchor>1</anchor></Articulation>"),
            "Articulation/anchor",
            "4",
        ),
        (
            note().replace("<Note>", "<Note><LaissezVib/>"),
            "Chord/Articulation/subtype",
            "articLaissezVibrerAbove",
        ),
        (
            note(inside="<NoteParenGroup><Notes><NoteIdx>0</NoteIdx></Notes></NoteParenGroup>"),
            "Note/Symbol/name",
            "noteheadParenthesisLeft",
        ),
        (line("Pedal", 1, inside="")[0], "Pedal/beginText", "<sym>keyboardPedalPed</sym>"),
        (
            line("Pedal", 1, inside="<lineVisible>0</lineVisible>")[0],
            "Pedal/endText",
            "<sym>keyboardPedalUp</sym>",
        ),
        (
            line("Pedal", 1, inside="<endHookHeight>2</endHookHeight>")[0],
            "Pedal/endHookHeight",
            "-2",
        ),
    ],
    ids=lambda value: value if "/" in value and "<" not in value else "",
)
def test_a_newer_form_is_written_in_the_older(music, path, value):
    assert with_music(music).findtext(f".//{path}") == value


def test_the_style_goes_where_and_as_the_old_reader_wants_it():
    root, sheet = translated(as_draft(score([bar()], style={"spatium": 2})))
    assert (root.get("version"), sheet.get("version")) == ("4.00", "4.00")
    assert (root.find("Score/Style"), sheet.findtext("Style/Spatium")) == (None, "2")


@pytest.mark.parametrize(
    ("key", "value", "old_key", "old_value"),
    [
        ("minStaffSpread", "5", "minSpreadSpread", "5"),
        ("staffTextFontSize", "14", "staffFontSize", "14"),
        ("hairpinLineWidth", "0.3", "hairpinWidth", "0.3"),
        ("measureNumberHPlacement", "center", "measureNumberHPlacement", "1"),
        ("measureNumberPlacementMode", "on-all-staves", "measureNumberAllStaffs", "1"),
        ("chordSymbolSpelling", "german", "useGermanNoteNames", "1"),
        ("pedalHookHeight", "1.2", "pedalHookHeight", "-1.2"),
    ],
)
def test_a_style_key_gets_its_old_name_and_form(key, value, old_key, old_value):
    _, sheet = translated(as_draft(score([bar()], style={key: value})))
    assert sheet.findtext(f"Style/{old_key}") == old_value


def test_ranges_under_rests_are_left_out_with_a_warning():
    style = {"mmRestShowMeasureNumberRange": 1, "createMultiMeasureRests": 1}
    draft = as_draft(score([bar()], style=style))
    assert translated(draft)[1].findtext("Style/mmRestShowMeasureNumberRange") == "0"
    assert "measure ranges" in str(shortfalls.warnings(draft)[0])


def test_a_lock_becomes_a_line_break_on_each_side_but_spoils_no_page_break():
    draft = as_draft(score([bar(), bar(), bar(breaks="page"), bar(), bar()], locks=[(2, 3)]))
    found = [m.findtext("LayoutBreak/subtype") for m in translated(draft)[0].iter("Measure")]
    assert found == ["line", None, "page", None, None]
    assert "no system locks" in str(shortfalls.warnings(draft)[0])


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
    assert "partial ties" in str(shortfalls.warnings(as_draft(score([bar(tied)])))[0])
    assert shortfalls.warnings(as_draft(score([bar()]))) == []


def test_brackets_around_a_rest_are_warned_of():
    bracketed = rest().replace("<Rest>", "<Rest><parentheses>both</parentheses>")
    assert "brackets around signs" in str(shortfalls.warnings(as_draft(score([bar(bracketed)])))[0])


@pytest.mark.parametrize(("sharps", "warned"), [(2, True), (1, False)])
def test_a_repeat_back_to_another_key_is_warned_of(sharps, warned):
    music = [marked(key(1)), marked(key(sharps), properties=END_REPEAT)]
    assert ("courtesy" in str(shortfalls.warnings(as_draft(score(music))))) == warned


def test_a_change_before_a_repeat_barline_goes_to_the_measure_that_it_is_for():
    change = key(2) + "<TimeSig><sigN>3</sigN><sigD>4</sigD></TimeSig>"
    draft = as_draft(score([bar(note() * 4 + change, properties=END_REPEAT), bar(note() * 3)]))
    first, second = translated(draft)[0].iter("Measure")
    assert (first.xpath(".//sigN/text()"), first.find(".//KeySig")) == (["4"], None)
    assert (second.findtext(".//sigN"), second.findtext(".//KeySig/accidental")) == ("3", "2")
    lengths = voices.meters(list(draft.document.tree().iter("Measure")))
    assert [str(length) for length, _ in lengths] == ["1", "3/4"]
