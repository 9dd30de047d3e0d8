"""What a reply adds or leaves out so that a model need not guess."""

from tests.support.client import connect
from tests.support.marks import dynamic
from tests.support.scores import bar, frame, note, score, tune


async def test_a_numbered_choice_is_set_and_shown_by_name(fake_agent):
    piece = await fake_agent.open(score(tune(4)))
    values = {"dynamicsPlacement": "Above", "tempoFontStyle": "bold_italic", "tupletDirection": 2}
    await piece.call("style_set", values=values)
    got = await piece.call("style_get", keys=[*values, "spatium", "measureNumberHPlacement"])
    assert [got["values"][key] for key in values] == [0, 3, 2]
    assert got["names"] == dict(zip(values, ["above", "bold italic", "down"], strict=True))
    refusal = await piece.refused("style_set", values={"dynamicsPlacement": "left"})
    assert "one of above, below" in refusal.message
    listed = await fake_agent.call("style_list", query="lyricsPlacement")
    assert listed["keys"][0]["names"] == ["above", "below"]


async def test_one_of_several_matches_is_named_with_the_others(agent):
    marks = bar(dynamic("p") + note() * 2 + dynamic("f") + note() * 2)
    piece = await agent.open(score([frame(), marks]))
    first = await piece.call("element_offset", type="DYNAMIC", measure=1, dy=1)
    assert (first["id"], first["others"]) == ("DYNAMIC#0", ["DYNAMIC#1"])
    assert "taken: DYNAMIC#0 (“p”, staff 1)" in first["warnings"][0]
    assert "2 DYNAMIC#1 (“f”, staff 1)" in first["warnings"][0]
    second = await piece.call("element_offset", type="DYNAMIC", measure=1, nth=2, dy=1)
    assert (second["id"], second["others"], second["warnings"]) == ("DYNAMIC#1", [], [])


async def test_a_text_has_its_role(agent):
    credits = "".join(
        f"<Text><style>{style}</style><text>{style}</text></Text>" for style in ("composer", "poet")
    )
    heading = frame().replace("</VBox>", f"{credits}</VBox>")
    piece = await agent.open(score([heading, bar(dynamic() + note() * 4)]))
    elements = (await piece.call("layout_inspect"))["elements"]
    roles = {each["id"]: each["role"] for each in elements if "role" in each}
    assert roles == {"TEXT#0": "title", "TEXT#1": "composer", "TEXT#2": "lyricist"}


async def test_a_lasting_warning_is_given_in_full_when_it_is_news(env, folder):
    async with connect(env, folder) as agent:
        piece = await agent.open(score(tune(4)))

        async def placed(where):
            return (await piece.call("style_set", values={"timeSigPlacement": where}))["warnings"]

        (lasting,) = await placed("aboveStaves")
        assert "large time signatures" in lasting
        for _ in range(2):
            about_the_call, reminder = await placed("aboveStaves")
            assert about_the_call.startswith("Nothing changed")
            assert reminder.startswith("As before: 1 warning.")
        assert (await piece.call("score_render"))["warnings"] == [reminder]
        assert lasting in (await piece.call("layout_check"))["warnings"]
        assert lasting in (await piece.call("score_save", path=str(folder / "a.pdf")))["warnings"]
        assert await placed("normal") == []
        assert await placed("aboveStaves") == [lasting]
