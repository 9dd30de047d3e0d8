"""A page of these parts holds 12 lines, and a line holds 4 measures of eighth notes."""

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetBreak
from castoff.engraving.score.part_edits import AddCue, SetBinding
from castoff.engraving.turns.covers import with_cover
from castoff.engraving.turns.planning import TurnLimits, place_turns, remarks
from castoff.engraving.turns.rating import find_turns
from castoff.engraving.turns.several import turn_pages
from castoff.engraving.turns.spoilt_turns import spoiled
from tests.engraving.parts.music import (
    END_REPEAT,
    START_REPEAT,
    busy,
    jump,
    marker,
    paged,
    tacet,
    tempo,
    volta,
)
from tests.support.marks import text
from tests.support.scores import as_draft, as_score, bar, frame, note, rest, score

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
    measures = resting_after(3, 88)
    generous, explained = placed(toy, measures)
    strict, said = placed(toy, measures, TurnLimits(max_extra_pages=0))
    assert (generous.after.layout.page_count, ratings(generous.after)) == (3, ["good"])
    assert (strict.after.layout.page_count, ratings(strict.after)) == (2, ["bad"])
    assert "Page 1 is left short" in str(explained[0])
    assert "No rest of 1 s is in reach of the turn after page 1" in str(said[0])


def test_a_long_part_spends_further_pages_only_on_a_bad_turn(toy):
    limits = TurnLimits(max_extra_pages=0, against_a_bad_turn=3)
    far = resting_after(3, 88) + tacet(2) + busy(88)
    strict, spent = (placed(toy, far, each)[0].after for each in (TurnLimits(2, 0), limits))
    assert (ratings(spent).count("bad"), "bad" in ratings(strict)) == (0, True)
    hopeless = placed(toy, OPENING + busy(177), limits)[0]
    assert hopeless.after.layout.page_count <= hopeless.before.layout.page_count


def test_two_pages_without_a_rest_face_each_other_behind_a_cover(toy):
    turned, said = placed(toy, [frame(), *OPENING, *busy(84)])
    assert (ratings(turned.before), ratings(turned.after)) == (["bad"], [])
    assert {system.page for system in turned.after.layout.systems} == {2, 3}
    assert "The title now has a page of its own" in str(said[0])


def test_with_no_binding_asked_for_they_lie_side_by_side_with_no_cover(toy):
    limits = TurnLimits(any_binding=True)
    turned, said = placed(toy, [frame(), *OPENING, *busy(84)], limits)
    after = turned.after
    assert (after.draft.binding, after.layout.page_count, after.turns) == ("side_by_side", 2, [])
    assert "Do not print them back to back" in str(said[0])
    assert toy.run(place_turns(after.draft, limits)).after.draft is after.draft


def test_a_repeat_that_must_turn_back_is_named(toy):
    _, said = placed(toy, [*resting_after(36, 84), bar(properties=END_REPEAT)])
    assert str(said[-1]) == "The repeat from measure 85 to 1 turns back with no time to do it."


def parts_turned(toy, *, apply):
    staves = [busy(30) + tacet(2) + busy(58), tacet(90), busy(90)]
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
    assert "No tempo is marked" in str(warnings[0])
    assert str(warnings[1]).startswith("Viola: ")


def test_rating_alone_changes_nothing(toy):
    whole, proposal, _ = parts_turned(toy, apply=False)
    assert proposal.score is whole
    found = [(position, ratings(turned.after)) for position, turned in proposal.result]
    assert found == [(1, ["bad"]), (2, []), (3, ["bad"])]


def turn_after(measure, measures, *edits):
    draft = as_draft(score(measures)).edited(edits)
    return find_turns(draft, paged(measure, len(measures)))


def test_a_page_that_ends_in_notes_is_not_good_until_the_rest_ends_it(toy):
    measures = resting_after(48, 80)
    (turn,) = turn_after(48, measures)
    assert (turn.rating, turn.flaw, turn.overleaf) == ("tight", "overleaf", 4)
    (turn,) = placed(toy, measures)[0].after.turns
    assert (turn.rating, turn.measure in (49, 50), turn.signed) == ("good", True, False)


def test_a_short_rest_ends_the_page_too(toy):
    measures, limits = resting_after(48, 110), TurnLimits(min_seconds=5)
    (turn,) = find_turns(as_draft(score(measures)), paged(48, len(measures)), 5)
    assert (turn.rating, turn.flaw) == ("tight", "overleaf")
    (turn,) = placed(toy, measures, limits)[0].after.turns
    assert (turn.rating, turn.measure, turn.flaw) == ("tight", 50, None)


def test_a_rest_that_cannot_end_the_page_gets_v_s_while_its_break_stands(toy):
    late = [*OPENING, *busy(39), bar(rest("half") + rest("quarter") + note()), *busy(40)]
    turned, _ = placed(toy, late, TurnLimits(min_seconds=1.5))
    (turn,), draft = turned.after.turns, turned.after.draft
    assert (turn.measure, turn.rating, turn.signed) == (40, "good", True)
    unbroken = draft.edited([SetBreak(40, frozenset())])
    assert [d.alone()[0].xpath("//b/text()") for d in (draft, unbroken)] == [["V.S."], []]
    assert toy.run(place_turns(draft, TurnLimits(min_seconds=1.5))).after.draft is draft


def test_a_part_that_nearly_fits_is_packed_onto_one_page_and_no_further(toy):
    turned, said = placed(toy, [frame(), *OPENING, *busy(53)])
    assert (turned.before.layout.page_count, turned.after.layout.page_count) == (2, 1)
    assert "to save a page" in str(said[0])
    assert toy.run(place_turns(turned.after.draft, LIMITS)).after.draft is turned.after.draft


def test_a_part_with_no_turn_is_balanced(toy):
    turned, _ = placed(toy, busy(13))
    lasts = [len(each.layout.systems[-1].boxes) for each in (turned.before, turned.after)]
    assert (lasts[0], lasts[1] > 1) == (1, True)


def test_a_turn_between_two_endings_is_bad_whatever_its_rest():
    (one, end_one), (two, _) = volta(1), volta(2)
    measures = [
        bar(rest(), properties=START_REPEAT),
        bar(one + rest(), properties=END_REPEAT),
        bar(end_one + two + rest()),
        bar(),
    ]
    assert [(t.rating, t.flaw) for t in turn_after(2, measures)] == [("bad", "endings")]


def test_an_attacca_leaves_no_time_between_movements():
    ends = [bar(words + note() * 4, breaks="section") for words in ("", text("attacca subito"))]
    assert [turn_after(1, [end, bar()])[0].rating for end in ends] == ["good", "bad"]


def test_a_cue_is_silence_but_stays_with_its_entry():
    measures, cue = [bar(), *tacet(6), bar()], AddCue(6, 7, 1, "Ob.")
    found = [turn_after(measure, measures, cue)[0] for measure in (5, 6, 7)]
    assert [(t.seconds, t.flaw) for t in found] == [(12, None), (12, "cue"), (12, "cue")]


def test_the_binding_decides_which_pages_are_turned(toy):
    def turned(binding):
        draft = as_draft(score(busy(4))).edited([SetBinding(binding)])
        return [turn.page for turn in find_turns(draft, paged(1, 2, 3, 4))]

    assert list(map(turned, ("booklet", "side_by_side", "tablet"))) == [[1, 3], [2], [1, 2, 3]]
    two_rests = [frame(), *resting_after(36), *tacet(2), *busy(38)]
    tablet = as_draft(score(two_rests)).edited([SetBinding("tablet")])
    assert ratings(toy.run(place_turns(tablet, LIMITS)).after) == ["good", "good"]
    assert with_cover(tablet) is None


def test_a_jump_that_must_cross_does_not_spoil_the_plain_turn(toy):
    measures = resting_after(60, 130)
    measures[10] = bar(note(69, "eighth") * 8, properties=marker("coda"))
    measures[119] = bar(note(69, "eighth") * 8, properties=jump("start", "coda", "codab"))
    measures[120] = bar(note(69, "eighth") * 8, properties=marker("codab"))
    turned, said = placed(toy, measures)
    onward = [(t.target - t.measure == 1, t.rating) for t in turned.after.turns if not t.backward]
    assert onward == [(False, "bad"), (True, "good")]
    assert "The jump from measure 11 to 121" in str(said)


def test_a_cover_has_the_title_as_well_as_the_players_name():
    (part,) = with_new_parts(as_score(score([frame("Suite"), frame("I."), *busy(2)]))).parts
    assert ["page" in each.breaks for each in with_cover(part).frames] == [False, True, False]


def test_an_edit_that_spoils_a_turn_is_warned_of(toy):
    (part,) = with_new_parts(as_score(score(resting_after(36, 90)))).parts
    good = toy.run(place_turns(part, LIMITS)).after.draft
    assert "spoils the turn after page 1" in str(toy.run(spoiled(good, part))[0])
    assert toy.run(spoiled(part, good)) == []


def test_a_first_page_of_a_line_or_two_gives_way_to_a_cover(toy):
    measures = [frame(), *OPENING, *busy(5), *tacet(2), *busy(80), *tacet(2), *busy(40)]
    turned, _ = placed(toy, measures)
    assert "bad" not in ratings(turned.after)
    assert turned.after.layout.systems[0].page == 2


def lines_of(rated):
    pages = range(1, rated.layout.page_count + 1)
    return [len(rated.layout.on_page(page)) for page in pages]


def test_only_the_page_before_a_far_rest_is_packed_to_reach_it(toy):
    after = placed(toy, resting_after(58, 104))[0].after
    first, second = (after.layout.on_page(page) for page in (1, 2))
    assert ratings(after) == ["good"]
    assert max(len(s.boxes) for s in second) <= min(len(s.boxes) for s in first[:-1])
    assert len(second[-1].boxes) == 4 < len(first[0].boxes)


def test_facing_pages_are_about_as_full(toy):
    _, left, right = lines_of(placed(toy, resting_after(44, 122))[0].after)
    assert abs(left - right) <= 2


def test_a_part_with_room_keeps_its_style(toy):
    after = placed(toy, resting_after(36, 70))[0].after.draft
    assert after.number("spacingDensity") < 1.05
    assert after.number("minSystemSpread") == as_draft(score(busy(1))).number("minSystemSpread")


def test_a_movement_that_begins_no_line_is_ranked(toy):
    final = "<BarLine><subtype>end</subtype></BarLine>"
    turned, _ = placed(toy, [bar(note() * 4 + final), bar(note() * 4 + final), bar()])
    assert turned.before.rank.ragged == 0
