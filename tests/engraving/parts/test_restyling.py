import pytest

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts.derive import create_parts
from castoff.engraving.parts.restyling import restyle
from castoff.engraving.score.edits import SetBreak, SetStyle
from tests.engraving.parts.music import busy, tacet
from tests.support.scores import as_score, score


@pytest.fixture
def duo(toy):
    whole = as_score(score(busy(30), busy(2) + tacet(28), names=["Flute", "Tuba"]))
    return toy.run(create_parts(whole))[0].score


def restyled(toy, whole, part=None, *, all_parts=False, **values):
    edits = [SetStyle(key, str(value)) for key, value in values.items()]
    return toy.run(restyle(whole, "house", lambda _: edits, part, all_parts=all_parts))


def test_all_the_parts_are_styled_and_counted_but_not_the_score(toy, duo):
    proposal, warnings = restyled(toy, duo, all_parts=True, spatium=2.6)
    assert [draft.spatium for draft in proposal.score.drafts] == [1.75, 2.6, 2.6]
    assert [pages for _, pages in proposal.result.parts] == [2, 1]
    assert (proposal.result.changed_keys, warnings) == ({"spatium"}, [])


def test_one_part_is_styled_alone_and_told_that_its_breaks_are_stale(toy, duo):
    duo = duo.with_draft(duo.draft("Flute").edited([SetBreak(4, frozenset({"line"}))]))
    proposal, (warning,) = restyled(toy, duo, "Flute", spatium=2.6)
    assert proposal.score.draft("Tuba") is duo.draft("Tuba")
    assert proposal.did == "style house for Flute"
    assert "Choose new ones with layout_balance" in str(warning)


def test_a_style_that_would_write_out_a_parts_rests_is_warned_of(toy, duo):
    _, (warning,) = restyled(toy, duo, "Tuba", createMultiMeasureRests=0)
    assert "turns multimeasure rests off" in str(warning)


def test_a_style_that_leaves_no_room_for_music_is_refused(toy, duo):
    with pytest.raises(InvalidArgument, match="no room for music"):
        restyled(toy, duo, pagePrintableWidth=0.5)
