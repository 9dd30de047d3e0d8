"""Parts for other readers, through the tools and through `also`."""

from tests.actors.concert.test_preparing import finished, texts
from tests.support.notation import piece

LEAD = r"\key=-1 \chord=F f4:2=la a4=la | \chord=C7 g4:1=la"


def suite(title, horn="Horn in D"):
    return piece({horn: r"\key=2 \p d4:1 | a4", "Cello": r"\key=2 \p d3:1 | a2"}, title=title)


def text_of(path):
    return " ".join(" ".join(texts(path)).split())


async def test_a_horn_part_in_f_takes_one_call_and_an_undo_takes_it_back(agent):
    score_id = (await agent.open(suite("Suite"))).id
    reply = await agent.call("parts_transpose", score_id=score_id, part="Horn in D", to="F")
    assert (reply["part"], reply["position"]) == ("Horn in F (originally in D)", 1)
    assert (reply["pageCount"], reply["needs"]) == (1, [])
    again = await agent.call("parts_transpose", score_id=score_id, part=1, to="F")
    assert (again["changed"], again["part"]) == (False, reply["part"])
    await agent.call("score_undo", score_id=score_id)
    assert (await agent.call("score_status", score_id=score_id))["parts"] == []


async def test_a_hymn_a_tone_lower_is_a_new_score(agent):
    old = await agent.open(piece({"Voice": LEAD}, title="Hymn"))
    new = await agent.call("score_transpose", score_id=old.id, semitones=-2)
    assert (new["oldKey"], new["key"], new["systems"]) == (
        "F major or D minor",
        "E♭ major or C minor",
        old.opened["systems"],
    )
    assert (await agent.call("score_status", score_id=old.id))["version"] == 0
    assert new["score_id"] != old.id


async def test_also_gives_a_player_a_second_folder_that_follows_a_mend(agent):
    paths = [agent.folder / "a.mscx", agent.folder / "b.mscx"]
    paths[0].write_bytes(suite("Alpha"))
    paths[1].write_bytes(suite("Beta", "Horn in F"))
    out = agent.folder / "out"
    asked = {"paths": list(map(str, paths)), "also": {"Horn": ["Horn in F"]}}
    reply = await finished(agent, "concert_prepare", directory=str(out), **asked)
    assert reply["players"] == ["Horn", "Cello", "Horn (Horn in F)"]
    assert [need for need in reply["needs"] if need["kind"] in ("seating", "wrong_notes")] == []
    mark = [{"kind": "text", "measure": 2, "text": "cuivré"}]
    await agent.call("marks_add", score_id=reply["pieces"][0]["score_id"], part=1, marks=mark)
    await finished(agent, "concert_prepare", directory=str(out))
    folder = text_of(out / "Players/Horn (Horn in F).pdf")
    assert all(words in folder for words in ("originally in D", "cuivré", "Beta"))


async def test_a_lead_sheet_gets_its_copies_and_a_stranger_in_also_is_refused(agent):
    score_id = (await agent.open(piece({"Voice": LEAD}, title="Tune"))).id
    asked = {"score_id": score_id, "directory": str(out := agent.folder / "out")}
    error = await finished(agent, "score_prepare", **asked, also={"Bassoon": ["Bb"]})
    assert "no piece has such a player" in error["message"]
    await finished(agent, "score_prepare", **asked, also={"*": ["C", "Bb", "Eb"]})
    names = sorted(path.name for path in (out / "Parts").iterdir())
    assert names == ["01 B♭ Instruments.pdf", "02 E♭ Instruments.pdf"]
    reply = await finished(agent, "concert_prepare", directory=str(out))
    assert (reply["pieces"][0]["reused"], reply["reprint"]) == (True, [])
