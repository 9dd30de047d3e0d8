"""A 4.7 file must not lose marks on the way to MuseScore 4.0."""

import pytest

from castoff.actors.engraver import fonts
from castoff.actors.engraver.actor import GetSvg
from tests.support.client import connect
from tests.support.marks import marked, text
from tests.support.scores import as_draft, bar, lyric, note, score


@pytest.mark.parametrize(
    ("mark", "inside", "drawn_as"),
    [
        ("<KeySig><concertKey>3</concertKey></KeySig>", "", "KeySig"),
        (
            "<Harmony><harmonyInfo><name>m7</name><root>14</root></harmonyInfo></Harmony>",
            "",
            "Harmony",
        ),
        ("<Expression><text>dolce</text></Expression>", "", "StaffText"),
        ("", "<Ornament><subtype>ornamentTurn</subtype></Ornament>", "Articulation"),
        ("", "<TremoloSingleChord><subtype>r16</subtype></TremoloSingleChord>", "Tremolo"),
    ],
)
async def test_a_mark_in_its_newer_form_is_drawn(env, folder, mark, inside, drawn_as):
    async with connect(env, folder) as agent:
        draft = as_draft(score([bar(), bar(mark + note(inside=inside) + note() * 3)]))
        page = (await agent.services.engraver.ask(GetSvg(draft, [1])))[1]
    assert f'class="{drawn_as}"'.encode() in page


async def test_what_cannot_be_drawn_is_warned_of(env, folder):
    tied = note().replace("<Note>", "<Note><PartialTie/>")
    async with connect(env, folder) as agent:
        warnings = (await agent.open(score([bar(tied * 4), bar()], locks=[(1, 1)]))).opened[
            "warnings"
        ]
    assert "partial ties" in warnings[0]
    assert "no system locks" in warnings[1]


async def test_a_font_that_it_lacks_is_drawn_in_a_text_font(env, folder):
    async with connect(env, folder) as agent:
        pictures = []
        for family in ("Times New Roman", "FreeSerif"):
            words = text("poco a poco", inside=f"<family>{family}</family>")
            piece = await agent.open(score([marked(words)]))
            pictures.append((await piece.call("score_render"))["images"])
    assert pictures[0] == pictures[1]


async def test_japanese_lyrics_are_drawn_or_the_missing_font_is_named(agent):
    # Converting an old file shows the engine these characters before it has a font for them.
    await agent.open(score([bar(note(inside=lyric("さくら越後獅")) * 4)], version="3.02"))
    pictures = []
    for word in ("さくら", "越後獅", "獅後越"):
        piece = await agent.open(score([bar(note(inside=lyric(word)) * 4)]))
        pictures.append((await piece.call("score_render"))["images"])
    # Without a font, all would be the same three empty boxes.
    assert (len({picture for (picture,) in pictures}) == 3) != (
        str(fonts.NO_CJK_FONT) in piece.opened["warnings"]
    )
