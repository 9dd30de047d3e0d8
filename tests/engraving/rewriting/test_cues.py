from fractions import Fraction

import pytest

from castoff.engraving.cues.planning import Asked
from castoff.engraving.drafts.version import Score
from castoff.engraving.ink.colours import coloured
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score import xml
from castoff.engraving.score.edits import SetBreak
from castoff.engraving.score.part_edits import AddCue, FlipInCue
from tests.engraving.cues.band import MELODY, band, cued, late, linkable, measures, small_notes
from tests.engraving.parts.music import line, tacet
from tests.support.marks import dynamic
from tests.support.notation import piece
from tests.support.scores import as_score, bar, lyric, note, rest

IN_B_FLAT = "<transposeDiatonic>-1</transposeDiatonic><transposeChromatic>-2</transposeChromatic>"


def first(old, new):
    return lambda mscx: mscx.replace(old, new, 1)


def written(source, reader=None, span=(2, 3), **options):
    whole = band(reader or late(3), [*source, *tacet(4 - len(source))], **options)
    return whole.parts[0].edited([AddCue(*span, 2, "Ob.")]).alone()[0]


def values(root, path):
    return [int(chord.findtext(path)) for *_, chord in small_notes(root)]


def tied(pitch, ways):
    start, end = line("Tie", "")
    ends = (end if "prev" in ways else "") + (start if "next" in ways else "")
    return note(pitch, "whole").replace("<Note>", "<Note>" + ends)


def cued_oboe(own, source):
    whole = with_new_parts(as_score(piece({"Oboe": own, "Violin": source})))
    return whole.parts[0].edited([AddCue(2, 2, 2, "Vln.")]).alone()[0]


def test_a_cue_is_its_sources_line_in_small_silent_notes_beside_full_size_rests():
    root = written([bar(), *MELODY])
    assert values(root, "Note/pitch") == [72, 74, 76, 77, 79, 77, 76, 71]
    assert [length * 8 for _, _, length, _ in small_notes(root)] == [2, 1, 1, 4, 4, 1, 1, 2]
    assert set(values(root, "Note/play")) == {0}
    assert root.xpath("//StaffText/text/text()") == ["Ob."]
    for measure in measures(root)[1:3]:
        assert len(measure.xpath("voice/Rest[not(small)][not(visible = '0')]")) == 1


def test_the_players_bar_rest_stands_clear_of_a_note_that_dips_towards_it():
    def offsets(*pitches):
        root = written([bar(), bar("".join(map(note, pitches)))], span=(2, 2))
        return root.xpath("//Rest[not(visible = '0')]/offset/@y")

    assert offsets(79, 77, 72, 79) == []
    assert offsets(79, 77, 64, 79) == ["2"]
    assert offsets(60, 62, 77, 60) == ["-2"]
    late = bar("".join(note(pitch, "eighth") for pitch in (60, 60, 60, 62, 62, 62, 64, 81)))
    assert written([bar(), late], span=(2, 2)).xpath("//Rest/offset") == []


def test_a_measure_that_leaps_away_turns_its_stems_and_keeps_its_rest_in_the_staff():
    root = written([bar(), bar(note(57) * 4), bar(note(81) * 4)])
    stems = [chord.findtext("StemDirection") for *_, chord in small_notes(root)]
    assert (stems, root.xpath("//Rest/offset")) == (["down"] * 4 + ["up"] * 4, [])


def test_the_rests_that_are_seen_are_never_the_first_voices_which_musescore_moves_again():
    for pitch in (57, 81):
        measure = measures(written([bar(), bar(note(pitch) * 4)], span=(2, 2)))[1]
        assert measure.xpath("voice[1]/Rest/visible/text()") == ["0"]
        assert len(measure.xpath("voice/Rest[not(visible)]")) == 1


def test_a_rest_makes_way_for_an_accidental():
    def offsets(middle):
        root = cued_oboe("R | R | c5:1", f"c5:1 | e4:4 {middle} e4 e4 | R")
        return root.xpath("//Rest/offset/@y")

    assert (offsets("c5"), offsets("c#5")) == ([], ["-1"])


def test_each_rest_before_an_entry_makes_way_for_its_own_note_alone():
    root = cued_oboe("R | R | r:4 r c5:2", "c5:1 | g5:1 | g5:4 a4 c5:2")
    assert [rest.xpath("offset/@y") for rest in measures(root)[2].findall("voice")[3]] == [
        [],
        ["2"],
    ]


@pytest.mark.parametrize(
    ("entry", "cued", "eighths"),
    [
        ("r:4 c5 r r", "g5:2. r:4", [2]),
        ("r:4. c5:8 r:2", "g5:1", [3]),
        ("r:4 3{ r:8 e5 f5 } r:2", "g5:4 a5 b5 c6", [2]),
        ("r:4 r:8 c5 r:2", "g5:4 3{ a5:4 b5 c6 } r:4", [2]),
    ],
)
def test_no_cue_note_sounds_on_into_the_players_entry(entry, cued, eighths):
    root = cued_oboe(f"R | R | {entry}", f"c5:1 | g5:1 | {cued}")
    assert [length * 8 for number, _, length, _ in small_notes(root) if number == 3] == eighths


def test_a_measure_with_a_rest_in_each_of_two_voices_shows_one():
    root = cued_oboe("R | R // R | c5:1", "c5:1 | g4:1 | R")
    assert len(measures(root)[1].xpath("voice/Rest[not(visible = '0')]")) == 1


def test_a_slur_over_a_long_run_of_tuplets_is_left_out():
    run = "3{ c5:8( d5 e5 } 3{ f5 g5 a5 } 3{ g5 f5 e5) } c5:4"
    root = cued_oboe("R | R | c5:1", f"c5:1 | {run} | R")
    assert (len(root.findall(".//Tuplet")), root.find(".//Slur")) == (3, None)


def test_it_is_transposed_for_the_reader_and_sounds_as_its_source():
    root = written([bar(), bar(note(70) * 4)], change=first("<Channel>", IN_B_FLAT + "<Channel>"))
    b_flat, c = 12, 14
    assert [values(root, f"Note/{tag}")[0] for tag in ("pitch", "tpc", "tpc2")] == [70, b_flat, c]


def test_it_is_respelt_into_the_readers_key():
    six_flats = "<KeySig><concertKey>-6</concertKey></KeySig>"
    root = written([bar(), bar(note(66) * 2 + note(73) * 2)], [bar(six_flats + rest()), *late(2)])
    g_flat, d_flat = 8, 9
    assert values(root, "Note/tpc") == [g_flat, g_flat, d_flat, d_flat]


def test_a_high_line_changes_a_bass_clef_until_the_entry():
    in_bass = first("</StaffType>", "</StaffType><defaultClef>F</defaultClef>")
    root = written([bar(), *MELODY], change=in_bass)
    assert [m.xpath(".//transposingClefType/text()") for m in measures(root)] == [
        ["G"],
        [],
        ["F"],
        [],
    ]
    assert values(root, "Note/pitch")[0] == 72


def test_a_low_line_moves_by_octaves_for_a_treble_reader_and_says_so():
    root = written([bar(), bar(note(48) * 4)])
    assert values(root, "Note/pitch") == [60] * 4
    assert root.xpath("//StaffText/text/text()") == ["Ob. (8vb)"]
    assert root.find(".//Clef") is None


def test_a_line_under_an_octave_sign_is_cued_as_it_sounds():
    start, end = line("Ottava", "<subtype>8va</subtype>")
    root = written([bar(), bar(start + note(67, "whole")), bar(end + note(67, "whole"))])
    assert values(root, "Note/pitch") == [79, 67]


def test_ties_and_slurs_that_cross_its_ends_are_made_whole():
    chain = [tied(72, "next"), tied(72, "prev next"), tied(72, "prev next"), tied(72, "prev")]
    root = written([bar(each) for each in chain])
    assert [len(root.xpath(f"//Spanner[@type='Tie']/{way}")) for way in ("next", "prev")] == [1, 1]
    start, end = line("Slur", "", 2)
    root = written([bar(note(72, "whole", start)), bar(), bar(note(72, "whole", end))])
    ends = [chord.xpath("name(Spanner/*[location])") for *_, chord in small_notes(root)]
    assert ends == ["next", "", "", "", "prev"]


def test_it_runs_on_to_the_entry_with_whole_tuplets_only():
    triplet = "<Tuplet><normalNotes>2</normalNotes><actualNotes>3</actualNotes></Tuplet>"
    source = [bar(), bar(), bar(), bar(triplet + note(72) * 3 + "<endTuplet/>" + note(72, "half"))]
    root = written(source, late(3, bar(rest("quarter") + note() * 3)))
    assert [at for number, at, _, _ in small_notes(root) if number == 4] == []
    root = written(source, late(3, bar(rest("half") + note() * 2)))
    assert [at * 6 for number, at, _, _ in small_notes(root) if number == 4] == [0, 1, 2]
    assert len(root.findall(".//Tuplet")) == len(root.findall(".//endTuplet")) == 1


def test_it_keeps_words_and_articulations_and_drops_dynamics_bowings_and_lower_notes():
    signs = "".join(
        f"<Articulation><subtype>{name}</subtype></Articulation>"
        for name in ("articAccentAbove", "stringsDownBow")
    )
    lower = "<Note><pitch>60</pitch><tpc>14</tpc></Note>"
    root = written(
        [bar(), bar(dynamic("ff") + note(72, "whole", signs + lyric("A & men") + lower))]
    )
    assert root.xpath("//Articulation/subtype/text()") == ["articAccentAbove"]
    assert root.xpath("//Lyrics/text/text()") == ["A & men"]
    assert (root.find(".//Dynamic"), values(root, "Note/pitch")) == (None, [72])


def test_percussion_is_cued_as_rhythm():
    def drums(mscx):
        return 'group="percussion"'.join(mscx.rsplit('group="pitched"', 1))

    root = written([bar(), bar(note(38) * 2 + note(42, "half"))], change=drums)
    assert values(root, "Note/fixed") == [1, 1, 1]
    assert [length for _, _, length, _ in small_notes(root)][-1] == Fraction(1, 2)


def test_a_cue_shifts_no_id():
    whole = band(late(3, bar(dynamic("ff") + note() * 4)), [bar(), *MELODY, bar()])
    plain, with_cue = whole.parts[0], whole.parts[0].edited([AddCue(2, 3, 2, "Ob.")])
    colours = [coloured(d).alone()[0].find(".//Dynamic/color").attrib for d in (plain, with_cue)]
    assert dict(colours[0]) == dict(colours[1])


def test_a_saved_score_has_no_cue_and_no_break_that_a_rest_would_swallow():
    plain = band(late(3), [bar(), *MELODY, bar()], change=linkable)
    whole = cued(plain, add=[Asked(1, 2, 3, 2)])[0].score
    whole = whole.with_draft(whole.parts[0].edited([SetBreak(2, frozenset({"line"}))]))
    saved = Score.of(whole.pack())
    root = saved.parts[0].document.tree()
    assert small_notes(root) == []
    assert [m.find("breakMultiMeasureRest") is not None for m in measures(root)] == [0, 0, 1, 0]
    assert xml.serialise(saved.full.document.tree()) == xml.serialise(plain.full.document.tree())
    assert cued(whole, remove=[Asked(1, 2)])[0].score == plain


def test_a_slur_over_a_tuplet_goes_at_the_heads_away_from_its_number():
    start, end = line("Slur", "")
    ratio = "<normalNotes>2</normalNotes><actualNotes>3</actualNotes><baseNote>half</baseNote>"

    def sides(looks):
        triplet = note(64, "half", start) + note(65, "half") * 2
        first = bar(f"<Tuplet>{ratio}{looks}</Tuplet>{triplet}<endTuplet/>")
        root = written([bar(), first, bar(note(64, "whole", end))])
        return root.xpath("//StemDirection/text()")[0], root.findtext(".//Slur/up")

    assert sides("") == ("down", "up")
    assert sides("<numberType>2</numberType>") == ("down", "down")


def cued_tuba(own, source, *edits):
    whole = with_new_parts(as_score(piece({"Tuba": own, "Oboe": source})))
    return whole.parts[0].edited([AddCue(2, 2, 2, "Ob."), *edits]).alone()[0]


def test_the_fermata_of_a_measures_rest_goes_on_the_cues_held_note():
    root = cued_tuba(r"R | \fermata R | c3:1", r"c5:1 | c5:4. d5:8 \fermata e5:2 | R")
    (pause,) = root.iter("Fermata")
    assert pause.getnext().findtext("durationType") == "half"


def test_a_cues_slurs_and_tuplets_can_be_flipped():
    music = "R | R | c3:1", "c5:1 | 3{ c5:8( d5 e5) } f5:4 g5:2 | R"
    plain, flipped = (
        cued_tuba(*music, *edits) for edits in ([], [FlipInCue(2, "Slur"), FlipInCue(2, "Tuplet")])
    )
    assert {plain.findtext(".//Slur/up"), flipped.findtext(".//Slur/up")} == {"up", "down"}
    assert flipped.findtext(".//Tuplet/direction") != plain.findtext(".//StemDirection")


def test_a_fermata_before_an_upbeat_goes_on_the_cues_held_note():
    root = cued_oboe(r"R | R | \fermata r:2. g4:4", r"c5:1 | c5:1 | e5:4 \fermata g5:2 r:4")
    (pause,) = root.iter("Fermata")
    assert pause.getnext().findtext("durationType") == "half"


def test_a_player_of_one_clef_keeps_it_where_an_octave_will_do():
    root = cued_tuba("R | R | c3:1", "c5:1 | g4:4 a4 c5 e5 | R")
    assert (root.find(".//Clef"), root.xpath("//StaffText/text/text()")) == (None, ["Ob. (8va)"])


def test_two_fermatas_in_a_measure_of_rest_are_counted_and_both_are_on_the_cue():
    root = cued_oboe("R | R | c5:1", r"c5:1 | \fermata e5:2 \fermata d5 | R")
    assert [pause.getnext().findtext("Note/pitch") for pause in root.iter("Fermata")] == [
        "76",
        "74",
    ]
    assert "2 fermatas" in root.xpath("//StaffText/text/text()")


def test_one_note_off_the_beat_before_an_entry_is_not_cued():
    root = cued_oboe("R | R | r:4 c5 r:2", "c5:1 | g4:1 | r:8 c6 c6:4 r:2")
    assert [number for number, *_ in small_notes(root)] == [2]


def test_a_cue_stops_short_of_the_players_own_change_of_clef():
    root = cued_tuba(r"R | R | r:2 \clef=C4 c4", "c5:1 | c4:1 | d4:4 e4 f4:2")
    assert [number for number, *_ in small_notes(root)] == [2]
