import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.engraving.errors import BadFile
from castoff.engraving.score import xml
from castoff.engraving.style import catalogue, legacy, presets, sheets
from castoff.engraving.style.profiles import profiles
from tests.support.scores import as_draft, bar, score


def mss(entries, version="4.70"):
    return f'<museScore version="{version}"><Style>{entries}</Style></museScore>'.encode()


def values(entries, version="4.70"):
    return {edit.key: edit.value for edit in sheets.read_style_sheet(mss(entries, version)).edits}


def test_a_sheet_of_every_key_is_read_back_as_it_was_written():
    defaults = {name: key.default for name, key in catalogue.keys().items()}
    entries = (
        xml.new(name, **raw) if isinstance(raw, dict) else xml.new(name, raw)
        for name, raw in defaults.items()
    )
    sheet = sheets.read_style_sheet(mss("".join(xml.etree.tounicode(entry) for entry in entries)))
    assert (sheet.unknown, sheet.ignored) == ([], ["concertPitch", "defaultsVersion"])
    assert {e.key: e.value for e in sheet.edits} | dict.fromkeys(
        sheet.ignored
    ) == defaults | dict.fromkeys(sheet.ignored)


def test_a_musescore_3_sheet_is_restated():
    old = (
        "<Spatium>1.6</Spatium><minSpreadSpread>4</minSpreadSpread><staffFontSize>9</staffFontSize>"
        "<measureNumberHPlacement>1</measureNumberHPlacement><titleAlign>left,top</titleAlign>"
        "<slurMidWidth>0.3</slurMidWidth><useGermanNoteNames>1</useGermanNoteNames>"
        "<useFrenchNoteNames>0</useFrenchNoteNames><bracketDistance>0.1</bracketDistance>"
    )
    assert values(old, "3.02") == {
        "spatium": "1.6",
        "minStaffSpread": "4",
        "staffTextFontSize": "9",
        "staffTextMusicalSymbolSize": "9",
        "measureNumberHPlacement": "center",
        "titleAlign": "left,top",
        "titlePosition": "left",
        "slurMidWidth": "0.3",
        "tieMidWidth": "0.3",
        "chordSymbolSpelling": "german",
    }
    assert sheets.read_style_sheet(mss(old, "3.02")).ignored == ["bracketDistance"]


def test_a_musescore_2_sheet_gives_its_page_and_typefaces():
    found = values(
        "<page-layout><page-height>1584</page-height><page-width>1224</page-width>"
        '<page-margins type="both"><left-margin>144</left-margin><right-margin>72</right-margin>'
        "<top-margin>72</top-margin><bottom-margin>36</bottom-margin></page-margins></page-layout>"
        "<TextStyle><name>Title</name><family>Garamond</family><bold>1</bold></TextStyle>",
        "2.06",
    )
    page = ("Width", "Height", "PrintableWidth", "OddLeftMargin", "EvenBottomMargin", "Twosided")
    assert [found[f"page{key}"] for key in page] == ["8.5", "11", "7", "1", "0.25", "0"]
    assert (found["titleFontFace"], found["titleFontStyle"]) == ("Garamond", "1")


def test_every_old_name_leads_to_a_key():
    assert set(legacy.RENAMED.values()) <= set(catalogue.keys())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (mss("<spatium>1.5</spatium>")[:-9], "cut off"),
        (b"PK\x03\x04", "a zip"),
        (b"<html/>", "not a MuseScore style"),
        (score([bar()]), "not a MuseScore style"),
        (mss(""), "sets nothing"),
        (mss("<staffSize>7</staffSize>"), "only: staffSize"),
        (mss("<spatium>big</spatium>"), "spatium is MM"),
        (mss("<spatium>0</spatium>"), "spatium is MM"),
        (mss("<showHeader>2</showHeader>"), "showHeader is BOOL"),
        (mss('<lyricsPosBelow x="0" y="nan"/>'), "lyricsPosBelow is POINT"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadFile, match=cause):
        sheets.read_style_sheet(data)


TAGS = st.sampled_from(
    [
        *legacy.RENAMED,
        "TextStyle",
        "page-layout",
        "titleFontSize",
        "titleAlign",
        "titleColor",
        "x",
    ]
)
TEXTS = st.sampled_from(
    ["", "1", "-2.5", "1e999", "left,top", "<name>Title</name><size>?</size>", "<page-margins/>"]
)
ENTRIES = st.builds("<{0}{1}>{2}</{0}>".format, TAGS, st.sampled_from(["", ' x="1" y="2"']), TEXTS)


@given(st.lists(ENTRIES, max_size=3), st.sampled_from(["1.14", "2.06", "3.02", "4.70", "x"]))
def test_any_sheet_is_refused_or_gives_values_of_the_right_shape(entries, version):
    try:
        found = values("".join(entries), version)
    except BadFile:
        return
    assert found
    assert all(type(raw) is type(catalogue.keys()[key].default) for key, raw in found.items())


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        *[(name, "part") for name in ("part_a4", "part_letter", "large_print", "tablet")],
        ("concert_score", "score"),
        ("choral_octavo", "choral"),
        ("lead_sheet", "lead_sheet"),
    ],
)
def test_a_preset_meets_its_profile_and_keeps_its_lines_on_the_paper(name, profile):
    plain = as_draft(score([bar()]))
    styled = sheets.restyled(plain, presets.preset(name).edits_for(plain))
    assert 4 * styled.spatium >= profiles()[profile].min_staff_mm
    margins = styled.number("pageOddLeftMargin") + styled.number("pageEvenLeftMargin")
    assert styled.number("pagePrintableWidth") + margins == pytest.approx(
        styled.number("pageWidth"), abs=1e-4
    )
    assert styled.edited(presets.preset(name).edits_for(styled)).edits == styled.edits
