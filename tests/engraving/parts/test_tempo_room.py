"""A multimeasure rest is as wide as the tempo over it."""

import pytest

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.tempo_room import with_room_for_tempos
from castoff.engraving.revising.aligning import align
from castoff.engraving.revising.carrying import carrier_for
from tests.support.notation import piece
from tests.support.scores import as_score

TUNE = 'c5:1 | "un poco meno mosso" c5 | c5 | c5 | "a tempo" c5 | c5'


@pytest.mark.parametrize(
    ("horn", "wide"),
    [
        ("c4:1 | R*3 | c4 | c4", [2]),
        ("c4:1 | R*2 | c4 | c4 | c4", []),
        ("c4:1 | c4 | R*2 | c4 | c4", []),
    ],
)
def test_only_a_rest_that_lasts_to_the_next_tempo_is_stretched(horn, wide):
    made = with_new_parts(as_score(piece({"Flute": TUNE, "Horn in F": horn})))
    part = with_room_for_tempos(made.parts[1])
    assert [m for m in range(1, 7) if part.stretch(m) > 2] == wide
    assert with_room_for_tempos(part).key == part.key


@pytest.mark.parametrize(
    ("revised", "wide"), [("c4:1 | R*3 | d4 | c4", True), ("c4:1 | d4 | R*2 | c4 | c4", False)]
)
def test_a_rest_that_a_revision_fills_is_not_stretched_any_more(revised, wide):
    old, new = (
        with_new_parts(as_score(piece({"Flute": TUNE, "Horn in F": horn})))
        for horn in ("c4:1 | R*3 | c4 | c4", revised)
    )
    match = align(old.full.document, new.full.document)
    carried = carrier_for(with_room_for_tempos(old.parts[1]), new.parts[1], match).carried()
    assert (carried.stretch(2) > 2) is wide
