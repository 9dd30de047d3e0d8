import pypdfium2

from castoff.engraving.drafts.version import Score
from tests.actors.frontend.tools.test_parts import with_parts, words_of
from tests.engraving.cues.band import linkable
from tests.engraving.parts.music import busy, tacet
from tests.support.scores import frame, score

TRIO = linkable(
    score([frame("Trio"), *busy(4)], busy(4), tacet(4), names=["Flute", "Horn", "Tuba"]).decode()
).encode()


def names(reply):
    return [part["name"] for part in reply["parts"]]


async def test_a_part_is_renamed_and_another_removed_in_every_file_until_undone(agent, tmp_path):
    trio = await with_parts(agent, TRIO)
    await trio.call("parts_edit", part=1, name="Flute & Piccolo")
    assert names(await trio.call("parts_edit", part="Horn", remove=True)) == [
        "Flute & Piccolo",
        "Tuba",
    ]

    exported = await trio.call("parts_export", directory=str(tmp_path))
    flute, tuba = exported["paths"]
    assert flute.endswith("01 Flute & Piccolo.pdf")
    assert "Flute & Piccolo" in words_of(flute)[0]
    assert pypdfium2.PdfDocument(flute).get_metadata_value("Title") == "Trio - Flute & Piccolo"
    assert "Tacet" in words_of(tuba)[0]
    await trio.call("score_save", path=str(tmp_path / "trio.mscz"))
    saved = Score.of((tmp_path / "trio.mscz").read_bytes())
    assert [part.name for part in saved.parts] == ["Flute & Piccolo", "Tuba"]

    again = await agent.open((tmp_path / "trio.mscz").read_bytes())
    await again.call("parts_edit", part="Tuba", remove=True)
    await again.call("score_save", path=str(tmp_path / "duo.mscz"))
    assert len(Score.of((tmp_path / "duo.mscz").read_bytes()).parts) == 1

    assert names(await trio.call("parts_create")) == ["Flute & Piccolo", "Tuba", "Horn"]
    await trio.call("score_undo", steps=3)
    assert names(await trio.call("score_status")) == ["Flute", "Horn", "Tuba"]
