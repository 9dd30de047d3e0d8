import pytest

from castoff.engraving.parts.derive import with_new_parts, with_planned_parts
from castoff.engraving.parts.lineup import Lineup, wanted
from castoff.engraving.proof.audit import differences
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.score.placement import IN_A_ROW
from tests.support.marks import dynamic, line, marked, text
from tests.support.notation import piece
from tests.support.scores import as_score, bar, frame, note, rest, score

ABOVE = "<placement>above</placement>"
PIANO = "<Expression><text><sym>dynamicPiano</sym></text></Expression>"
CRESC = text("cresc.", tag="Expression")


def part_of(*measures, name="Oboe 1"):
    return with_new_parts(as_score(score(list(measures), names=[name]))).parts[0]


def tree(*measures, **options):
    return part_of(*measures, **options).document.tree()


def high(letters):
    return dynamic(letters).replace("</Dynamic>", f"{ABOVE}</Dynamic>")


def test_a_dynamic_goes_under_a_single_line_unless_it_is_one_of_two():
    assert not tree(marked(high("f"))).xpath("//Dynamic/placement")
    assert tree(marked(high("f"), dynamic("p"))).xpath("//Dynamic/placement")
    assert tree(marked(high("f")), name="Soprano").xpath("//Dynamic/placement")


def test_a_dynamic_that_is_there_twice_is_printed_once():
    made = tree(marked(PIANO, CRESC, dynamic("p"), dynamic("p")))
    assert (len(made.xpath("//Dynamic")), made.xpath("//Expression/text//text()")) == (
        1,
        ["cresc."],
    )


def test_a_dynamic_that_was_typed_as_words_joins_its_words():
    made = tree(marked(CRESC, PIANO))
    assert made.xpath("//Expression/text//text()") == ["dynamicPiano", " cresc."]


def test_only_one_players_stems_go_by_the_notes():
    up = bar(note(79, inside="<StemDirection>up</StemDirection>") * 4)
    found = [len(tree(up, name=name).xpath("//StemDirection")) for name in ("Oboe 1", "Violin 1")]
    assert found == [0, 4]


def test_a_part_with_no_title_gets_the_concerts_name_for_it_over_any_heading():
    heading = frame("I. Presto").replace(">title<", ">frame<")
    for frames, styles in (([], ["title"]), ([heading], ["title", "frame"])):
        whole = as_score(score([*frames, bar()]))
        (part,) = with_planned_parts(whole, wanted(whole, Lineup()), (), "polka").parts
        assert part.document.tree().xpath("//VBox/Text/style/text()")[1:] == styles
        assert part.outline.title == "polka"


def test_hairpins_and_double_stops_go_with_the_dynamics():
    start, end = line(inside=f"<subtype>0</subtype>{ABOVE}")
    stop = note().replace("</Note>", "</Note><Note><pitch>76</pitch><tpc>18</tpc></Note>")
    made = tree(marked(high("p"), start), bar(end + high("f") + stop * 4), name="Violin")
    assert not made.xpath("//placement")


def test_a_metronome_mark_follows_its_words_and_a_letter_goes_above():
    letter = text("A", tag="RehearsalMark", inside="<placement>below</placement>")
    made = tree(marked(text("[q = 80]", tag="Tempo"), text("Adagio", tag="Tempo"), letter))
    assert (made.xpath("//Tempo/text/text()"), made.xpath("//placement")) == (
        ["Adagio\xa0[q = 80]"],
        [],
    )


def test_valves_get_room_and_a_pianists_fingers_do_not():
    fingered = bar(note().replace("<Note>", "<Note><Fingering><text>12</text></Fingering>") * 4)
    gaps = [part_of(fingered, name=name).number("minNoteDistance") for name in ("Cornet", "Piano")]
    assert gaps[0] > 1.5 > gaps[1]


def test_one_players_part_is_without_a_2():
    assert not tree(marked(text("a 2"))).xpath("//StaffText")
    assert len(tree(marked(text("solo")), marked(text("a 2"))).xpath("//StaffText")) == 2


def test_a_long_title_is_set_smaller():
    made = tree(frame("Variations " * 6), bar())
    assert made.xpath("//Text[style='title']/size/text()") == ["14"]


@pytest.mark.parametrize(("words", "sizes"), [(6, ["12"]), (2, [])])
def test_a_subtitle_stays_smaller_than_its_title(words, sizes):
    subtitle = "<Text><style>subtitle</style><text>for oboe</text></Text></VBox>"
    made = tree(frame("Variations " * words).replace("</VBox>", subtitle), bar())
    assert made.xpath("//Text[style='subtitle']/size/text()") == sizes


def test_a_title_that_begins_like_a_heading_is_printed_once():
    assert tree(frame("1. Sinfonie"), bar()).xpath("//Text[style='title']/text/text()") == [
        "1. Sinfonie"
    ]


def test_an_orchestras_second_oboe_is_not_told_which_oboe_plays():
    line = '"a 2" c5:1 | "1 solo" R | "2. solo" c5 | "dolce" c5 | "2." c5'
    whole = as_score(piece({"Oboe 2": line, "Violin": "c5:1 | c5 | c5 | c5 | c5"}))
    made = with_new_parts(whole).parts[0].document.tree()
    assert made.xpath("//Measure//text/text()") == ["2. solo", "dolce"]


def test_a_hidden_rest_beside_a_players_only_notes_is_shown():
    made = with_new_parts(as_score(piece({"Flute 2": "c5:2 r/hidden"}))).parts[0].document.tree()
    assert (len(made.xpath("//Rest")), made.xpath("//Rest/visible")) == (1, [])


def test_a_barline_that_reached_for_the_next_staff_is_cut_back_and_a_tick_stays():
    def offsets(start, end):
        line = f"<spanFromOffset>{start}</spanFromOffset><spanToOffset>{end}</spanToOffset>"
        return tree(bar(note() * 4 + f"<BarLine>{line}</BarLine>")).xpath("//BarLine/*/text()")

    assert (offsets(-4, 8), offsets(-2, -6)) == ([], ["-2", "-6"])


@pytest.mark.parametrize("figures", [["1", "2"], ["IV", "1-2"], ["1.", "2.", "3."]])
def test_slide_positions_and_counts_of_bars_are_not_taken_for_players(figures):
    line = " | ".join(f'"{figure}" c4:1' for figure in figures)
    whole = as_score(piece({"Trombone 1": line, "Violin": "c5:1 | c5 | c5"}))
    assert with_new_parts(whole).parts[0].document.tree().xpath("//Measure//text/text()") == figures


@pytest.mark.parametrize(
    "counts", [["1", "2", "3"], ["1.", "2.", "3."], ["2", "3", "4"], ["2", "4", "6"]]
)
def test_counts_of_bars_on_a_staff_for_two_take_no_note_from_either(counts):
    line = " | ".join(['"a 2" c3:1', *(f'"{count}" c3' for count in counts), '"1." c3'])
    whole = with_new_parts(as_score(piece({"Trombones 1, 2": line})), Lineup(split=True))
    roots = [part.document.tree() for part in whole.parts]
    assert [len(root.xpath("//Chord")) for root in roots] == [5, 4]
    assert [root.xpath("//StaffText/text/text()")[:3] for root in roots] == [counts] * 2


def notes_of_the_pair(name, *words):
    line = " | ".join(['"a 2" c4:1', *(f'"{each}" c4' if each else "c4" for each in words)])
    staves = {"Corni in F": " | ".join(['"a 2" c4:1'] * (len(words) + 1)), name: line}
    made = with_new_parts(as_score(piece(staves)), Lineup(split=True)).parts[2:]
    return ["".join("-x"[bool(m.played)] for m in p.music.staves[0].measures[1:]) for p in made]


@pytest.mark.parametrize("name", ["Corni in C", "Horns 3, 4"])
@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (("1.", "", "2.", ""), ["xx--", "--xx"]),
        (("3.", "4."), ["x-", "-x"]),
        (("1.", "2.", "3.", "4."), ["xxxx", "xxxx"]),
        (("1", "2", "3", "4"), ["xxxx", "xxxx"]),
        (("(2)", "(3)", "(4)"), ["xxx", "xxx"]),
    ],
)
def test_a_second_pair_tells_its_numbers_from_a_count_of_bars(name, words, wanted):
    assert notes_of_the_pair(name, *words) == wanted


def held(*marks):
    """Give how far along its note each mark is in the part, and count the questions about that."""
    made = with_new_parts(as_score(score([bar("".join(marks) + note(length="whole")), bar()])))
    assert differences(made.parts[0]) == []
    staff = made.parts[0].music.staves[0]
    signs = (sign for sign in (*staff.signs, *staff.nuances) if sign.tag in IN_A_ROW)
    return sorted((sign.shift, sign.text or sign.subtype) for sign in signs), len(questions(made))


def test_marks_that_were_dragged_apart_along_a_note_keep_their_order_with_a_question():
    stopped = held(text("open", at=(10, -1)), text("open"), text("+", at=(5, -1)))
    assert stopped == ([(0, "open"), (6.4, "+"), (9.5, "open")], 1)
    swell = held(dynamic("pp", at=(12, 0)), dynamic("pp"), dynamic("ff", at=(7, 0)))
    assert swell == ([(0, "pp"), (4.2, "ff"), (8.4, "pp")], 1)
    both_times = held(dynamic("f", at=(1.5, 0)), dynamic("p", at=(-1.5, 0)))
    assert both_times == ([(0, "p"), (3.1, "f")], 1)


def test_a_mark_that_was_dragged_far_by_itself_goes_back_to_its_note_with_a_question():
    assert held(dynamic("pp", at=(14, 2))) == ([(0, "pp")], 1)
    assert held(text("arco", at=(22, -2))) == ([(0, "arco")], 1)
    assert held(dynamic("f"), text("dim.", at=(22, 3))) == ([(0, "dim."), (0, "f")], 1)
    assert held(text("rit.", at=(22, -2), tag="SystemText")) == ([], 1)


@pytest.mark.parametrize(
    ("before", "x", "asked"),
    [(note(), 3, 1), (note(), -4, 1), (rest("quarter"), -4, 0), (note(), 2, 0)],
)
def test_how_far_is_another_note_goes_by_the_notes_lengths(before, x, asked):
    quavers = note(length="eighth") * 6
    whole = as_score(score([bar(before + dynamic("pp", at=(x, 2)) + quavers)]))
    assert len(questions(with_new_parts(whole))) == asked


def test_a_mark_that_was_only_moved_clear_of_other_ink_goes_back_to_its_note():
    dolce = text("dolce", at=(4, 0), tag="Expression")
    assert held(dynamic("p"), dolce) == ([(0, "dolce"), (0, "p")], 0)
    assert held(dynamic("ff", at=(3, 1))) == ([(0, "ff")], 0)


def test_a_pipers_stems_stay_down():
    down = b"<StemDirection>down</StemDirection><Note>"
    pipes = as_score(piece({"Bagpipe": "g4:2 a4"}).replace(b"<Note>", down))
    assert len(with_new_parts(pipes).parts[0].document.tree().xpath("//StemDirection")) == 2


def test_stems_that_were_fixed_for_another_clef_go_by_the_notes_of_a_wind_with_no_number():
    stemmed = piece({"Trombone": "c4:2 d4"}).replace(
        b"<Note>", b"<StemDirection>down</StemDirection><Note>"
    )
    assert with_new_parts(as_score(stemmed)).parts[0].document.tree().xpath("//StemDirection") == []


@pytest.mark.parametrize("words", ["<text>other-dynamics</text>", ""])
def test_the_word_that_an_import_left_for_a_dynamic_is_not_in_a_part(words):
    unread = f"<Dynamic><subtype>other-dynamics</subtype>{words}</Dynamic>"
    assert tree(marked(unread, dynamic("ff"))).xpath("//Dynamic/subtype/text()") == ["ff"]


def test_words_that_lead_to_a_dynamic_are_not_put_after_it():
    below = text("dim. al", inside="<placement>below</placement>")
    assert not tree(marked(below, dynamic("pp"))).xpath("//Expression")
