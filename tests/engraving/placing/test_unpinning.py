from castoff.engraving.placing.unpinning import Pinned, pinned_in, unlocked
from castoff.engraving.score.edits import SetLock, SetOffset
from tests.support.marks import dynamic, marked
from tests.support.scores import as_score, bar, score


def edited(edits, measures, **options):
    whole = as_score(score(measures, **options))
    return whole.with_draft(whole.full.edited(edits))


def test_only_what_castoff_pinned_is_counted():
    moves = [SetOffset("DYNAMIC#0", 0, 1, autoplace=False), SetOffset("DYNAMIC#1", 0, 1)]
    measures = [marked(dynamic()), marked(dynamic()), marked(dynamic(at=(0, 1))), bar()]
    pinned, warnings = pinned_in(edited([SetLock(1, 2), *moves], measures, locks=[(3, 4)]))
    assert pinned == Pinned(1, {"DYNAMIC": 1})
    assert ("1 system" in str(warnings[0]), "1 dynamic" in str(warnings[1])) == (True, True)


def test_line_breaks_give_the_same_systems_and_the_authors_locks_stay(toy):
    whole = edited([SetLock(3, 4), SetLock(5, 7)], [bar()] * 12, locks=[(11, 12)])
    free, warnings = toy.run(unlocked(whole))
    assert (free.full.locks, warnings) == ({11: 12}, [])
    assert toy.systems(free.full) == toy.systems(whole.full)


def test_a_squeezed_system_is_packed_and_one_that_cannot_fit_is_named(toy):
    room = toy.systems(as_score(score([bar()] * 40)).full)[0][1]
    whole = edited([SetLock(1, room + 1), SetLock(room + 2, 40)], [bar()] * 40)
    free, warnings = toy.run(unlocked(whole))
    assert toy.systems(free.full)[0] == (1, room + 1)
    assert [
        f"1-{room + 1} were given" in str(warnings[0]),
        f"{room + 2}-40 fit" in str(warnings[1]),
    ] == [
        1,
        1,
    ]
    assert free.full.stretch(40) == 1
