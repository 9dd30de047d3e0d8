"""A page of these parts holds 12 lines, and a line holds 4 measures of eighth notes."""

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.turns.planning import TurnLimits, place_turns, remarks
from castoff.engraving.turns.several import turn_pages
from tests.engraving.parts.music import END_REPEAT, busy, tacet, tempo
from tests.support.scores import as_draft, as_score, bar, frame, note, score

LIMITS = TurnLimits()
OPENING = [bar(tempo(120) + note(69, "eighth") * 8)]


def resting_after(measure, length=70):
    return OPENING + busy(measure - 1) + tacet(2) + busy(length - measure - 2)


def placed(toy, measures, limits=LIMITS):
    turned = toy.run(place_turns(as_draft(score(measures)), limits))
    return turned, list(remarks(turned, limits))


def ratings(rated):
    return [turn.rating for turn in rated.turns]


def test_a_turn_moves_back_to_a_rest(toy):
    turned, said = placed(toy, resting_after(36))
    assert (ratings(turned.before), ratings(turned.after), said) == (["bad"], ["good"], [])
    assert 36 <= toy.page_ends(turned.after.draft)[0] <= 38
    assert turned.after.draft.spatium == turned.before.draft.spatium


def test_good_turns_are_left_where_they_are(toy):
    first = placed(toy, resting_after(36))[0].after.draft
    assert toy.run(place_turns(first, LIMITS)).after.draft is first


def test_an_extra_page_is_taken_only_if_it_is_allowed(toy):
    measures = resting_after(26, 88)
    generous, _ = placed(toy, measures)
    strict, said = placed(toy, measures, TurnLimits(max_extra_pages=0))
    assert (generous.after.layout.page_count, ratings(generous.after)) == (3, ["good"])
    assert (strict.after.layout.page_count, ratings(strict.after)) == (2, ["bad"])
    assert "No rest of 1 s is in reach of the turn after page 1" in said[0]


def test_two_pages_without_a_rest_face_each_other_behind_a_cover(toy):
    turned, said = placed(toy, [frame(), *OPENING, *busy(69)])
    assert (ratings(turned.before), ratings(turned.after)) == (["bad"], [])
    assert {system.page for system in turned.after.layout.systems} == {2, 3}
    assert "The title now has a page of its own" in said[0]


def test_a_repeat_that_must_turn_back_is_named(toy):
    _, said = placed(toy, [*resting_after(36), bar(properties=END_REPEAT)])
    assert said == ["The repeat from measure 71 to 1 turns back with no time to do it."]


def parts_turned(toy, *, apply):
    staves = [busy(30) + tacet(2) + busy(38), tacet(70), busy(70)]
    whole = with_new_parts(as_score(score(*staves, names=["Flute", "Harp", "Viola"])))
    plan = turn_pages(whole, whole.parts, LIMITS, apply=apply, named=True)
    return whole, *toy.run(plan)


def test_each_part_gets_its_own_turns_and_the_score_is_untouched(toy):
    whole, proposal, warnings = parts_turned(toy, apply=True)
    flute, harp, _ = (turned.after for _, turned in proposal.result)
    assert (ratings(flute), ratings(harp)) == (["good"], [])
    assert proposal.score.draft("Flute") is flute.draft
    assert proposal.score.draft("Harp") is whole.draft("Harp")
    assert proposal.score.full is whole.full
    assert "No tempo is marked" in warnings[0]
    assert warnings[1].startswith("Viola: ")


def test_rating_alone_changes_nothing(toy):
    whole, proposal, _ = parts_turned(toy, apply=False)
    assert proposal.score is whole
    found = [(position, ratings(turned.after)) for position, turned in proposal.result]
    assert found == [(1, ["bad"]), (2, []), (3, ["bad"])]
