import pytest

from castoff.engraving.concert import finishing
from castoff.engraving.concert.forces import is_ensemble, turn_seconds
from castoff.engraving.concert.house import House
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts import derive
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score import archive
from castoff.engraving.score.edits import SetBreak
from tests.engraving.parts.music import busy, tacet
from tests.support.driver import Driver
from tests.support.notation import piece
from tests.support.scores import as_draft, as_score, bar, frame, lyric, note, score, tune

SUNG = [bar(note(inside=lyric("la")) * 4)] * 2


def parts(*staves, **more):
    return derive.with_new_parts(as_score(score(*staves, **more))).parts


@pytest.mark.parametrize(
    ("staves", "names", "expected"),
    [
        ((busy(2), busy(2)), ["Oboe", "Violin"], True),
        ((busy(2),), ["Oboe"], False),
        ((SUNG, SUNG), ["Soprano", "Alto"], False),
        ((SUNG, busy(2)), ["Voice", "Piano"], False),
        ((SUNG, busy(2)), ["Voice", "Violin"], True),
    ],
)
def test_who_reads_from_parts(staves, names, expected):
    assert is_ensemble(as_draft(score(*staves, names=names)).music) is expected


def test_a_tuba_takes_longer_to_turn():
    each = parts(busy(2), busy(2), names=["Oboe", "Tuba"])
    assert [turn_seconds(part.document) for part in each] == [3, 5]


def finished(draft, house, **recipe):
    return Driver().run(finishing.finished(draft, finishing.Recipe(house, **recipe), alone=False))[
        0
    ]


def test_a_score_is_cast_off_only_if_it_was_restyled_or_reset():
    draft = as_draft(score(tune(8)))

    def cast(house, afresh=False):
        return finished(draft, house, reset=afresh)

    assert cast(House()) == cast(House(preset="part_9x12")) == draft
    assert is_cast_off(cast(House(), afresh=True))
    assert is_cast_off(on_paper := cast(House(paper="9x12")))
    assert on_paper.number("pageWidth") == 9


def test_a_new_part_is_cast_off_and_one_that_has_a_layout_keeps_it():
    part = parts(tune(20), tune(20))[0]
    assert is_cast_off(finished(part, House()))
    own = part.edited([SetBreak(3, frozenset({"line"}))])
    assert finished(own, House()) == own
    restyled = finished(own, House("part_9x12", binding="tablet"))
    assert (restyled.number("pageWidth"), restyled.binding) == (9, "tablet")


def test_two_pages_with_no_rest_open_on_the_left_and_the_report_says_so():
    part, house = parts(busy(90), busy(90))[0], House()
    done = Driver().run(finishing.finished(part, finishing.Recipe(house), alone=False))
    assert (house.opens_on_the_left(part), house.opens_on_the_left(done.draft)) == (False, True)
    assert "side by side" in str(done.warnings[0])
    assert [done.draft.raw_style(f"evenHeader{at}") for at in "LR"] == ["", "$p"]
    assert not House(binding="side_by_side").opens_on_the_left(done.draft)


def saved_as(binding):
    busy = " | ".join(["a4:8" + " a4" * 7] * 90)
    whole = with_new_parts(as_score(piece({"Oboe": busy, "Violin": busy})))
    part = finished(whole.parts[0], House(binding=binding))
    return Score.of(whole.with_draft(part).pack()).parts[0]


def test_a_file_that_was_made_for_a_tablet_is_planned_for_paper():
    assert finished(saved_as("tablet"), House()).binding == "side_by_side"
    assert finished(saved_as("tablet"), House(binding="tablet")).binding == "tablet"


def test_pages_that_were_saved_side_by_side_are_explained_again():
    recipe = finishing.Recipe(House())
    done = Driver().run(finishing.finished(saved_as("side_by_side"), recipe, alone=False))
    assert "side by side" in str(done.warnings[0])


def test_a_turn_with_little_time_is_named():
    (part,) = parts([*busy(44), *tacet(1), *busy(44)])
    recipe = finishing.Recipe(House(binding="tablet"), max_extra_pages=0)
    done = Driver().run(finishing.finished(part, recipe, alone=False))
    assert any("little time to turn: 2.0 s after page" in each.text for each in done.warnings)


@pytest.mark.parametrize(("measures", "head"), [(90, "$:workTitle:"), (8, "")])
def test_a_solo_of_several_pages_has_its_title_on_each(measures, head):
    tag = '<metaTag name="workTitle">Study</metaTag>'
    solo = as_draft(score([frame("Study"), *busy(measures)], extra=tag))
    done = Driver().run(finishing.finished(solo, finishing.Recipe(), alone=True))
    assert done.draft.raw_style("evenHeaderC") == head


@pytest.mark.parametrize(("padded", "left"), [(4, 0), (1, 1)])
def test_a_card_has_no_space_that_was_put_before_all_the_notes_of_a_page(padded, left):
    space = "<Segment><leadingSpace>3</leadingSpace></Segment>"
    own = score([bar((space + note(60)) * padded + note(62) * (4 - padded))], names=["Flute"])
    files = {"tune.mscx": own, "Excerpts/0_Flute/0_Flute.mscx": own}
    card = House(preset="flip_folder").styled(Score.of(archive.zipped(files)).parts[0])
    assert len(card.alone()[0].xpath("//leadingSpace")) == left
