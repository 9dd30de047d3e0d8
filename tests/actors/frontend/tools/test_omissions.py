"""Nothing that a player needs is missing from a page, or the reply says so."""

import pypdfium2
import pytest

from tests.actors.frontend.tools.test_parts import words_of
from tests.engraving.parts.music import busy, rehearsal, tacet
from tests.support.marks import line, marked, text
from tests.support.musicxml import METRONOME, directed, direction, musicxml
from tests.support.scores import bar, note, rest, score

TIED = [
    bar(note() * 3 + note().replace("<Note>", f"<Note>{line('Tie', 1, '')[0]}")),
    bar(note().replace("<Note>", f"<Note>{line('Tie', 1, '')[1]}") + note() * 3),
]
TIED = [
    measure.replace("</measures>", f"</measures><fractions>{beats}</fractions>")
    for measure, beats in zip(TIED, ("-3/4", "3/4"), strict=True)
]
PEDAL = line("Pedal", 1, "<lineVisible>0</lineVisible>")
STUB = "".join(line(measures=0)).replace("<measures>0</measures>", "")
BASS_CLEF = "<Clef><concertClefType>F</concertClefType></Clef>"
WAVY_FALL = "<ChordLine><subtype>1</subtype><straight>1</straight><wavy>1</wavy></ChordLine>"
LV_AS_GLYPH = {"laissezVibUseSmuflSym": 1}
VIBRATO = line("Vibrato", 1, "<subtype>guitarVibrato</subtype>")
SHARP = note(66, "whole").replace(
    "<Note>", "<Note><Accidental><role>1</role><subtype>accidentalSharp</subtype></Accidental>"
)
REPEAT = (
    "<MeasureRepeat><subtype>2</subtype><durationType>measure</durationType>"
    "<duration>4/4</duration></MeasureRepeat>"
)
COUNT = "<measureRepeatCount>{}</measureRepeatCount>".format


async def omissions(piece, **arguments):
    reply = await piece.call("layout_check", kinds=["not_drawn", "missing_mark"], **arguments)
    return [finding["message"] for finding in reply["findings"]]


async def words_in(piece, path):
    await piece.call("score_save", path=str(path))
    return "".join(words_of(path))


@pytest.mark.parametrize(
    "content",
    [
        score(TIED),
        score(TIED, style={"crossMeasureValues": 1}),
        score([marked(PEDAL[0]), marked(PEDAL[1])], busy(2)),
        score([*busy(2), bar(REPEAT, properties=COUNT(1)), bar(rest(), properties=COUNT(2))]),
        score([*tacet(4), *busy(1)], style={"createMultiMeasureRests": 1}),
        score([*tacet(1), *busy(1)], busy(2)).replace(
            b"</StaffType>", b"</StaffType><cutaway>1</cutaway>", 1
        ),
        score(
            [
                bar(BASS_CLEF + rest()),
                *tacet(3),
                *busy(1),
            ],
            style={"createMultiMeasureRests": 1},
        ),
        score([bar()], [bar()], [bar()], style={"timeSigPlacement": "aboveStaves"}),
        score([marked(text("Capo 4", inside="<style>staff</style>", tag="Capo"))]),
        score([marked(line()[0], STUB), marked(line()[1])]),
        score([bar(note() * 4 + BASS_CLEF, breaks="section"), bar()]),
        score([bar(note().replace("<Note>", f"<Note>{WAVY_FALL}") * 4)]),
        score([bar(note().replace("<Note>", "<Note><LaissezVib/>") * 4)], style=LV_AS_GLYPH),
        score([marked(VIBRATO[0]), marked(VIBRATO[1])]),
        score([bar(f"{SHARP}</voice><voice>{SHARP}")]),
        score([marked(text("unseen", inside="<visible>0</visible>"))]),
    ],
    ids=[
        "tie",
        "mensural",
        "pedal",
        "measure repeat",
        "long rest",
        "cutaway",
        "clef in a rest",
        "large metre",
        "capo",
        "stub",
        "clef before a section",
        "wavy fall",
        "laissez vibrer",
        "vibrato",
        "unison",
        "hidden",
    ],
)
async def test_a_sound_page_has_no_omission(agent, content):
    assert await omissions(await agent.open(content)) == []


async def test_a_rehearsal_mark_that_is_repeated_lower_down_is_drawn_once_in_each_place(
    agent, folder
):
    main = rehearsal("Q").replace("<text>", "<eid>Z_Z</eid><text>")
    copy = rehearsal("Q").replace("<text>", "<linkedTo>Z_Z</linkedTo><text>")
    lower = '<SystemObjects><Instance staffId="3"/></SystemObjects>'
    piece = await agent.open(score([marked(main)], busy(1), [marked(copy)], extra=lower))
    await words_in(piece, folder / "score.pdf")
    page = pypdfium2.PdfDocument(folder / "score.pdf")[0].get_textpage()
    letters = (n for n in range(page.count_chars()) if page.get_text_range(n, 1) == "Q")
    lower, upper = sorted(page.get_charbox(n)[1] for n in letters)
    assert upper - lower > 72


async def test_a_staff_that_musicxml_hides_at_first_is_drawn_where_it_has_notes(agent, folder):
    hidden = musicxml(lyric="sung").replace(
        b"</clef>", b'</clef><staff-details print-object="no"/>'
    )
    shown = b'<measure number="2"><attributes><staff-details print-object="yes"/></attributes>'
    piece = await agent.open(hidden.replace(b'<measure number="2">', shown), "song.musicxml")
    assert "sung" in await words_in(piece, folder / "song.pdf")


async def test_a_jump_from_musicxml_is_a_real_one(agent, folder):
    words = b"<direction><direction-type><words>D.C. al Fine</words></direction-type></direction>"
    content = musicxml().replace(b"</measure>\n</part>", words + b"</measure></part>")
    piece = await agent.open(content, "minuet.musicxml")
    marks = (await piece.call("layout_inspect", page=1, types=["JUMP"]))["elements"]
    assert [mark["text"] for mark in marks] == ["D.C. al Fine"]


async def test_a_tempos_words_and_metronome_mark_from_musicxml_are_both_printed(agent, folder):
    sound = '<sound tempo="77"/>'
    content = directed(sound, direction("<words>Allegro</words>", sound), direction(METRONOME))
    printed = await words_in(await agent.open(content, "march.musicxml"), folder / "march.pdf")
    assert "Allegro" in printed
    assert "77" in printed


async def test_a_hairpin_that_is_written_after_its_notes_is_drawn_under_them(agent):
    ends = (("crescendo", -4), ("stop", 0))
    hairpin = "".join(direction(f'<wedge type="{k}"/>', f"<offset>{n}</offset>") for k, n in ends)
    content = musicxml().replace(b"</measure>", f"{hairpin}</measure>".encode(), 1)
    piece = await agent.open(content, "finale.musicxml")
    marks = (await piece.call("layout_inspect", page=1, types=["HAIRPIN"]))["elements"]
    assert [mark["measure"] for mark in marks] == [1]
    assert await omissions(piece) == []


async def test_every_part_prints_the_words_that_only_one_staff_had(agent, folder):
    second = [*busy(3), marked(text("Meno mosso")), *busy(2)]
    piece = await agent.open(score([*busy(1), *tacet(5)], second))
    await piece.call("parts_create")
    reply = await piece.call("parts_export", directory=str(folder / "parts"))
    assert ["".join(words_of(path)).count("Meno mosso") for path in reply["paths"]] == [1, 1]
    assert await omissions(piece, parts="all") == []


async def test_saving_warns_of_a_missing_font_and_a_changed_original(agent, folder):
    content = score([marked(text(inside="<family>No Such Face</family>"))])
    piece = await agent.open(content)
    piece.path.write_bytes(content + b"\n")
    warnings = " ".join((await piece.call("score_save", path=str(folder / "out.pdf")))["warnings"])
    assert "No Such Face" in warnings
    assert "has changed or moved since it was opened" in warnings
