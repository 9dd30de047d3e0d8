from tests.support.notation import piece


async def test_the_words_of_two_voices_go_to_two_sides_of_the_staff(agent):
    line = "c5:4=Glo d5=ry e5=to f5=God // a4:4=Praise b4=we c5=the d5=Lord | c5:1=men"
    handle = await agent.open(piece({"Soprano": line}))
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"collision": 4}, [])
    assert [change["what"] for change in fixed["did"]] == ["flip"] * 4


async def test_an_echo_sends_only_the_word_over_it_above_the_staff(agent):
    tune = "c5:2=Praise d5=the | c5:2=Lord d5=a- | c5:1=men // a4:2=our g4=God | c5:2=a- d5=men"
    handle = await agent.open(piece({"Soprano": tune}))
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert ([change["what"] for change in fixed["did"]], fixed["remaining"]) == (["flip"] * 2, [])


async def test_a_syllable_is_on_the_line_of_its_verse_or_is_reported(agent, engine, shared):
    handle = await agent.open((shared / "cases/syllables-over-barline.mscz").read_bytes(), "a.mscz")
    found = (await handle.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert ["off the line" in each["message"] for each in found] == [True] * (engine == "embedded")
