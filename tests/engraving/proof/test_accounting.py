"""What counts as drawn, where an engine's ink is not one coloured shape for each thing."""

import re
import zlib
from dataclasses import replace

import pytest

from castoff.engraving.drafts.version import Score
from castoff.engraving.ink.sheet import pack
from castoff.engraving.parts.added_marks import with_marks
from castoff.engraving.parts.wanted_marks import Wanted
from castoff.engraving.proof.page.accounting import absences
from castoff.engraving.proof.page.drawn_checks import import_losses
from castoff.engraving.proof.page.importing import losses_of
from castoff.engraving.score.elements import elements_of
from tests.engraving.parts.music import rehearsal
from tests.engraving.proof.faulty import imported, solo
from tests.support.marks import line, marked, text
from tests.support.musicxml import METRONOME, directed, direction, musicxml
from tests.support.scores import as_draft, bar, rest, score

BLACK_TRILL = b'<path class="TrillSegment" d="M0,0 L1,1"/>'


def absent(toy, draft, without, extra=b"", staves=None):
    """What is missed on a page that lacks the ink of these elements, and has `extra`."""
    sheet = toy.engine.sheet(draft, 1)
    svg = zlib.decompress(sheet.packed_svg)
    for colour, element in enumerate(elements_of(draft.document), 1):
        if element.id in without:
            svg = re.sub(b"<[^<]*#%06x[^>]*>" % colour, b"", svg)
    marks = {name: mark for name, mark in sheet.marks.items() if mark.element.id not in without}
    changed = replace(
        sheet, staves=sheet.staves[:staves], marks=marks, packed_svg=pack(svg + extra)
    )
    return [(a.noun, a.staff) for a in absences(draft, toy.engine.layout(draft), [changed])]


def test_a_black_sign_stands_for_one_line_of_its_type(toy):
    start, end = line("Trill")
    draft = solo(marked(start), marked(end, start), marked(end))
    both = {"TRILL#0", "TRILL#1"}
    assert [len(absent(toy, draft, both, BLACK_TRILL * n)) for n in range(3)] == [2, 1, 0]


def test_a_lower_copy_of_a_mark_for_everyone_need_not_be_drawn_beside_the_first(toy):
    draft = as_draft(score([marked(rehearsal("A"))], [marked(rehearsal("A"))]))
    assert absent(toy, draft, {"REHEARSAL_MARK#1"}) == []
    assert len(absent(toy, draft, {"REHEARSAL_MARK#0", "REHEARSAL_MARK#1"})) == 2


def test_a_players_own_words_are_missed_although_another_staff_has_them(toy):
    draft = as_draft(score([marked(text("pizz."))], [marked(text("pizz."))]))
    assert absent(toy, draft, {"STAFF_TEXT#1"}) == [("text", 2)]


def test_a_jump_that_the_import_words_in_its_own_way_is_not_lost():
    words = b"<direction><direction-type><words>Dacapo</words></direction-type></direction>"
    original = musicxml().replace(b"</measure>", words + b"</measure>", 1)

    def texts_lost(*marks):
        draft = imported(original, [bar(properties="".join(marks)), bar()])
        return [loss.text for loss in losses_of(draft.document) if loss.text == "Dacapo"]

    assert texts_lost() == ["Dacapo"]
    assert texts_lost(text("D.C.", tag="Jump")) == []


def test_lost_words_are_no_longer_reported_once_they_have_been_added():
    words = b"<direction><direction-type><words>Moderato</words></direction-type></direction>"
    draft = imported(musicxml().replace(b"</measure>", words + b"</measure>", 1), [bar(), bar()])

    def is_reported(text, measure=1):
        mended = with_marks(Score(draft), None, [Wanted("tempo", measure, text=text)]).full
        return any(loss.text == "Moderato" for loss, _ in import_losses(mended))

    assert [is_reported("Moderato"), is_reported("Lento"), is_reported("Moderato", 2)] == [0, 1, 1]


def test_the_black_words_of_a_line_that_was_found_excuse_no_other(toy):
    start, end = line("Trill", inside="<beginText>tr</beginText>")
    draft = solo(marked(start), marked(end, start), marked(end))
    assert absent(toy, draft, {"TRILL#1"}, BLACK_TRILL) == [("trill", 1)]


def test_a_pedal_line_is_missed_when_its_empty_staff_is_hidden(toy):
    start, end = line("Pedal", inside="")
    draft = as_draft(score([bar(), bar()], [bar(start + rest()), bar(end + rest())]))
    assert absent(toy, draft, {"PEDAL#0"}, staves=1) == [("pedal line", 2)]


def test_a_bowing_that_the_import_drops_is_lost():
    bowing = b"<notations><technical><up-bow/></technical></notations></note>"
    draft = imported(musicxml().replace(b"</note>", bowing, 1), [bar(), bar()])
    assert "playing sign" in [loss.noun for loss in losses_of(draft.document)]


TURN = "<note><rest/><notations><ornaments><accidental-mark/></ornaments></notations></note>"


@pytest.mark.parametrize(
    ("original", "noun", "kept", "not_kept"),
    [
        (direction(METRONOME), "metronome mark", text("= 77"), text("Allegro", tag="Tempo")),
        (
            direction(METRONOME),
            "metronome mark",
            text("= 77", tag="Tempo"),
            text("= 77", inside="<visible>0</visible>", tag="Tempo"),
        ),
        (direction("<words>dim.</words>"), "cresc. or dim. mark", text("dim."), text("dolce")),
        (direction("<words>cresc.</words>"), "cresc. or dim. mark", line()[0], ""),
        (direction("<words>rit.</words>"), "text", text("rit."), ""),
        (TURN, "ornament accidental", "<Ornament><Accidental/></Ornament>", "<Ornament/>"),
    ],
)
def test_a_sign_is_lost_unless_the_import_prints_its_like(original, noun, kept, not_kept):
    def is_lost(mark):
        draft = imported(directed(original), [bar(), marked(mark)])
        return noun in [loss.noun for loss in losses_of(draft.document)]

    assert is_lost(not_kept)
    assert not is_lost(kept)
