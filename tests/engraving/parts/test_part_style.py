from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetStyle
from tests.support.marks import line, marked
from tests.support.notation import piece
from tests.support.scores import as_score, bar, score


def part_of(*measures, **style):
    whole = as_score(score([*measures, bar()]))
    styled = whole.full.edited(SetStyle(key, value) for key, value in style.items())
    return with_new_parts(whole.with_draft(styled)).parts[0]


def test_an_old_files_far_marks_are_brought_in_and_near_ones_stay():
    part = part_of(dynamicsPosBelow={"x": "0", "y": "4"}, hairpinPosBelow={"x": "0", "y": "1.5"})
    assert [part.raw_style(f"{kind}PosBelow")["y"] for kind in ("dynamics", "hairpin")] == [
        "2.5",
        "1.5",
    ]


def test_the_ink_of_two_lines_is_kept_apart():
    parts = (part_of(minVerticalDistance=own) for own in ("0.5", "4"))
    assert [part.number("minVerticalDistance") for part in parts] == [3, 4]


def test_a_cresc_line_keeps_its_own_level_if_hairpins_lie_along_it():
    wedge, cresc = line(), line(inside="<subtype>2</subtype>")
    apart = marked(cresc[0]), marked(cresc[1], wedge[0]), marked(wedge[1])
    along = marked(cresc[0], wedge[0]), marked(cresc[1], wedge[1])
    parts = (part_of(*each, hairpinLinePosBelow={"x": "0", "y": "4"}) for each in (apart, along))
    assert [part.raw_style("hairpinLinePosBelow")["y"] for part in parts] == ["2.5", "4"]


def test_valves_that_are_typed_as_staff_text_get_room():
    typed, plain = (
        with_new_parts(as_score(piece({"Trumpet": music}))).parts[0].number("minNoteDistance")
        for music in ('"0" c5:4 "1" d5 "0" e5 "1" f5', '"1" c5:4 d5 e5 f5')
    )
    assert typed > plain


def test_a_solos_part_does_not_name_its_instrument_on_every_line():
    solo = as_score(piece({"Violin": "c5:1"}, style={"hideInstrumentNameIfOneInstrument": 0}))
    assert with_new_parts(solo).parts[0].number("hideInstrumentNameIfOneInstrument") == 1


def test_an_old_files_high_words_come_down_to_the_staff():
    part = part_of(staffTextPosAbove={"x": "0", "y": "-4"})
    assert part.raw_style("staffTextPosAbove")["y"] == "-1"
