from tests.support.scores import bar, score


async def test_it_lists_each_kind_of_change_and_the_pixels(agent):
    piece = await agent.open(score([bar(), bar(breaks="page"), bar(), bar(), bar()]))
    await piece.call("layout_set_stretch", from_=3, value=2)
    stretched = await piece.call("score_compare")
    assert stretched["stretch"] == [{"measure": 3, "before": 1, "after": 2}]
    assert [page["changed"] > 0 for page in stretched["pixels"]] == [False, True]

    await piece.call("layout_set_break", measures=[4], kind="page")
    await piece.call("style_set", values={"showMeasureNumber": False})
    reply = await piece.call("score_compare", from_=1)
    assert (reply["from"], reply["to"], reply["pages"]) == (1, 3, {"before": 2, "after": 3})
    assert reply["breaks"] == [{"measure": 4, "before": [], "after": ["page"]}]
    assert reply["style"] == [{"key": "showMeasureNumber", "before": True, "after": False}]
    assert reply["systems"]["removed"] == [{"page": 2, "from": 3, "to": 5}]
    assert reply["pixels"][2] == {"page": 3, "changed": 1}


async def test_two_versions_with_the_same_content_are_equal(fake_agent):
    piece = await fake_agent.open(score([bar()] * 4))
    await piece.call("style_set", values={"spatium": 2})
    await piece.call("style_set", values={"spatium": 1.75})
    reply = await piece.call("score_compare", from_=0)
    assert (reply["equal"], reply["style"], reply["pixels"]) == (
        True,
        [],
        [{"page": 1, "changed": 0}],
    )
    assert "versions are 0, 1, 2" in (await piece.refused("score_compare", to=7)).message
