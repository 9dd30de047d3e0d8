from castoff.engraving.parts.copying import Skipped, copy_to_parts
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetOffset, SetSide, SetStretch
from tests.support.marks import dynamic, marked
from tests.support.scores import as_score, bar, note, score

FIRST = [bar(), marked(dynamic()), marked(dynamic("p")), marked(dynamic("f"))]
SECOND = [
    bar(dynamic("pp") + note(65, "whole")),
    marked(dynamic()),
    bar(dynamic("p") + note(60) * 4),
    bar(note() + dynamic("f") + note() * 3),
]


def test_offsets_and_stretch_go_where_the_music_is_the_same_and_the_rest_is_listed(toy):
    whole = with_new_parts(as_score(score(FIRST, SECOND)))
    moves = [SetOffset(f"DYNAMIC#{n}", 1, 5) for n in range(3)]
    edits = [*moves, SetSide("DYNAMIC#0", "above"), SetStretch(1, 2), SetStretch(3, 1.5)]
    whole = whole.with_draft(whole.draft(1).edited(edits))
    proposal, _ = toy.run(copy_to_parts(whole, 1, [2], with_style=False))
    assert {*proposal.score.draft(2).edits.values()} - {*whole.draft(2).edits.values()} == {
        SetOffset("DYNAMIC#1", 1, 5),
        SetSide("DYNAMIC#1", "above"),
        SetStretch(3, 1.5),
    }
    assert proposal.result[0].skipped == [
        Skipped(1, "stretch", "the rhythm differs"),
        Skipped(3, "offset", "the notes differ", "DYNAMIC#1"),
        Skipped(4, "offset", "this part has no such mark there", "DYNAMIC#2"),
    ]
