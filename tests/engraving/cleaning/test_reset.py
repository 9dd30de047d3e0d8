import pytest
from lxml import etree

from castoff.engraving.cleaning.reset import EVERYTHING, reset
from castoff.engraving.drafts import compare
from castoff.engraving.score.edits import AddMark, SetOffset, SetStretch
from castoff.engraving.score.elements import elements_of, walk
from castoff.engraving.score.placement import side_of
from castoff.engraving.style.text_styles import text_styles
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import as_draft, bar, frame, lyric, note, rest, score

ABOVE, BELOW = "<placement>above</placement>", "<placement>below</placement>"
GARAMOND = '<StaffText><family>Garamond</family><text><font size="7"/>dolce</text></StaffText>'
LOWER_VOICE = f"</voice><voice>{note(60, 'whole')}"


def cleaned(toy, draft, *what, first=None, last=None):
    return toy.run(reset(draft, what or EVERYTHING, first, last)).draft


def written(draft, path):
    return [etree.tostring(node, encoding="unicode") for node in draft.trees()[0].iterfind(path)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<font size="7"/><font face="Times"/>a <b>&amp; b</b>', "a <b>&amp; b</b>"),
        ('<font face="Garamond Italic"/>dolce<br/>assai', "<i>dolce</i><br/><i>assai</i>"),
        ('<font face="Minion Bold Italic"/><i>a</i><font face="Minion"/>b', "<i><b>a</b></i>b"),
        ('<font size="20"/><sym>segno</sym><font face="Arial"/> 1', "<sym>segno</sym> 1"),
        ('<font face="Opus Text"/>Allegro', "Allegro"),
        (
            'a <font size="9"/><font face="Maestro"/>q<font face="Times"/> = 60',
            'a <font face="Maestro"/>q<font face="Edwin"/> = 60',
        ),
    ],
)
def test_faces_and_sizes_go_and_emphasis_and_symbols_stay(toy, before, after):
    draft = as_draft(score([marked(f"<StaffText><size>8</size><text>{before}</text></StaffText>")]))
    assert written(cleaned(toy, draft, "fonts"), ".//StaffText/*") == [f"<text>{after}</text>"]


def test_a_line_and_an_instruments_name_lose_their_fonts_too(toy):
    words = "<beginText>&lt;font size='7'/&gt;rit. &amp;amp; dim.</beginText>"
    start, end = line("TextLine", inside=f"{words}<beginFontFace>Times Italic</beginFontFace>")
    plain = score([marked(start), marked(end)])
    draft = as_draft(plain.replace(b"<longName>", b'<longName><font face="Times"/>'))
    root = cleaned(toy, draft, "fonts").trees()[0]
    assert [(e.tag, e.text) for e in root.find(".//TextLine")] == [
        ("beginText", "<i>rit. &amp; dim.</i>")
    ]
    assert (root.findtext(".//longName"), root.find(".//font")) == ("Player 1", None)


def test_a_range_leaves_the_style_and_the_other_measures(toy):
    measures = [marked(GARAMOND, dynamic(at=(1, 1)), breaks="line")] * 4
    draft = as_draft(
        score(measures, style={"lyricsOddFontFace": "Times Bold", "tempoFontSize": 15})
    )
    draft = draft.edited(SetStretch(measure, 2) for measure in range(1, 5))
    some = cleaned(toy, draft, first=2, last=3)
    kept = [
        (
            m.find(".//family") is not None,
            m.find(".//offset") is not None,
            len(m.findall("stretch")),
        )
        for m in some.trees()[0].iter("Measure")
    ]
    assert kept == [(1, 1, 1), (0, 0, 0), (0, 0, 0), (1, 1, 1)]
    assert [bool(some.breaks(m)) for m in (1, 2, 3)] == [True, False, False]
    assert compare.style(draft, some) == []
    changed = {each.key: each.after for each in compare.style(draft, cleaned(toy, draft))}
    assert changed == {"lyricsOddFontFace": "Edwin", "lyricsOddFontStyle": 1}


def test_the_one_size_that_an_import_gives_every_text_style_goes(toy):
    sizes = {f"{style}FontSize": 5.7 for style in text_styles().values()}
    draft = as_draft(score([bar()], style=sizes)).styled(lyricsOddFontSize=13)
    after = cleaned(toy, draft, "fonts")
    assert (after.number("tempoFontSize"), after.number("lyricsOddFontSize")) == (12, 13)


def test_a_face_under_its_old_name_is_reset_too(toy):
    draft = as_draft(score([bar()], style={"staffFontFace": "Times"}, version="4.00"))
    assert cleaned(toy, draft, "fonts").trees()[0].findtext(".//staffFontFace") == "Edwin"


def test_a_mark_that_a_part_was_given_loses_its_font(toy):
    draft = as_draft(score([bar()])).edited([AddMark(1, "0", GARAMOND)])
    assert written(cleaned(toy, draft, "fonts"), ".//StaffText/*") == ["<text>dolce</text>"]


SLUR = line("Slur", 0, "<up>up</up>")[0]


@pytest.mark.parametrize(
    ("music", "side"),
    [
        (text("A", inside=BELOW, tag="RehearsalMark") + note() * 4 + LOWER_VOICE, "auto"),
        (dynamic(inside=ABOVE) + note() * 4, "auto"),
        (dynamic(inside=ABOVE) + note() * 4 + LOWER_VOICE, "above"),
        (dynamic(at=(0, -8)) + note() * 4 + LOWER_VOICE, "above"),
        (dynamic(inside=ABOVE) + note(inside=lyric("la")) * 4, "above"),
        (note(inside=f"<Lyrics>{ABOVE}<text>la</text></Lyrics>") * 4, "above"),
        (text("Allegro", inside=BELOW) + note() * 4, "auto"),
        (text("cresc.", inside=BELOW) + note() * 4, "below"),
        (note(inside=SLUR) + note() * 3, "auto"),
        (note(inside=SLUR) + note() * 3 + LOWER_VOICE, "above"),
    ],
)
def test_a_side_stays_only_where_it_says_something(toy, music, side):
    root = cleaned(toy, as_draft(score([bar(music)])), "sides", "offsets").trees()[0]
    assert (side_of(next(walk(root)).nodes[0]), root.find(".//offset")) == (side, None)


@pytest.mark.parametrize(
    ("upper", "beside", "side"),
    [
        (bar(), "", "above"),
        (bar(note() + dynamic("sf") + note() * 3), "", "above"),
        (marked(dynamic("f")), "", "auto"),
        (bar(rest()), "", "auto"),
        (marked(dynamic("f")), dynamic("p"), "above"),
    ],
)
def test_a_dynamic_that_reads_as_another_staffs_stays_under_it(toy, upper, beside, side):
    usual = marked(dynamic())
    lower = marked(dynamic("fz", inside=ABOVE), beside)
    root = cleaned(toy, as_draft(score([upper, usual], [lower, usual])), "sides").trees()[0]
    assert side_of(root.find(".//Dynamic[subtype='fz']")) == side


@pytest.mark.parametrize(
    ("words", "side"), [("Tenor Laudamus te", "below"), ("Lau", "below"), ("Solo", "auto")]
)
def test_sung_words_that_are_typed_as_a_text_stay_under_their_staff(toy, words, side):
    sung = bar("".join(note(inside=lyric(each)) for each in ("lau", "da", "mus", "te.")))
    draft = as_draft(score([sung], [marked(text(words, inside=BELOW))]))
    assert side_of(cleaned(toy, draft, "sides").trees()[0].find(".//StaffText")) == side


@pytest.mark.parametrize(("over", "side"), [("CHORUS", "auto"), ("1. Solo", "below")])
def test_a_text_keeps_its_side_opposite_a_players_but_not_opposite_a_heading(toy, over, side):
    draft = as_draft(score([marked(text(over), text("Tutti", inside=BELOW))]))
    assert side_of(cleaned(toy, draft, "sides").trees()[0].findall(".//StaffText")[1]) == side


def test_castoffs_own_moves_go_with_the_files(toy):
    draft = as_draft(score([marked(dynamic())])).edited([SetOffset("DYNAMIC#0", 1, 1)])
    assert cleaned(toy, draft, "offsets").edits == {}


def test_sections_and_a_movements_own_page_stay(toy):
    kinds = ["line", "section page", "page", "nobreak", "", ""]
    draft = as_draft(score([bar(breaks=kind) for kind in kinds], locks=[(5, 6)]))
    after = cleaned(toy, draft, "breaks")
    assert [after.breaks(m) for m in range(1, 5)] == [set(), {"section", "page"}, set(), set()]
    assert after.locks == {}


def test_a_text_that_is_doubled_at_one_place_is_shown_once(toy):
    twice = text("Lento") + text("Lento", tag="Tempo") + dynamic() * 2 + dynamic(inside=ABOVE)
    draft = as_draft(score([bar(twice + note() + text("Lento") + note() * 3 + LOWER_VOICE)]))
    hidden = [e.id for e in elements_of(cleaned(toy, draft).shown) if not e.visible]
    assert hidden == ["STAFF_TEXT#0", "DYNAMIC#1"]


@pytest.mark.parametrize(
    ("words", "left"),
    [(" = 50", ""), ("Lento \ue1d5 = 50", "Lento "), ("Lento = 60", "Lento = 60 ")],
)
def test_a_metronome_mark_that_is_also_spelt_out_is_shown_once(toy, words, left):
    tempo = f"<Tempo><text><b>{words}</b> <sym>metNoteQuarterUp</sym> = 50</text></Tempo>"
    root = cleaned(toy, as_draft(score([marked(tempo)]))).trees()[0]
    assert "".join(root.find(".//Tempo/text").itertext()) == f"{left}metNoteQuarterUp = 50"


def test_a_second_reset_changes_nothing(toy):
    marks = marked(GARAMOND * 2, dynamic(at=(1, 1), inside=ABOVE), breaks="line")
    once = cleaned(toy, as_draft(score([frame(), marks, frame(""), bar()])))
    assert cleaned(toy, once).key == once.key


def test_a_fingering_that_was_set_beside_its_note_stays_there(toy):
    def fingered(x, y):
        finger = f'<Fingering><offset x="{x}" y="{y}"/><text>3</text></Fingering>'
        return note(length="half").replace("<Note>", f"<Note>{finger}")

    right = bar(fingered(1.6, 0) + note(length="half"))
    after = cleaned(toy, as_draft(score([bar(fingered(-1.6, 0) + fingered(0, -6)), right])))
    assert after.trees()[0].xpath("//Fingering/offset/@x") == ["-1.6", "1.6"]
