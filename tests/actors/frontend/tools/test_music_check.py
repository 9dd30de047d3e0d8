"""Proofreading the music as an agent does it: find, put right, and find no more."""

import json
from pathlib import Path

from castoff.engraving.drafts.version import Score
from tests.actors.concert.test_preparing import finished, texts
from tests.actors.frontend.tools.test_cues import DUO
from tests.actors.frontend.tools.test_parts import with_parts
from tests.support.command import castoff
from tests.support.notation import piece

TRIO = {
    "Violin": "\\tempo=90 c5:1 | f#5 | f5 | f3",
    "Viola": '\\mf "pizz." c4:4 d4 e4 f4 | R | g4( a4) g4( e4) | c4:1',
    "Cello": "\\mf c3:1 | \\p \\p g2 | c3 | c3",
}


def places(reply):
    return [(each["kind"], each["measure"]) for each in reply["findings"]]


async def test_each_fix_can_be_sent_as_it_is_and_ends_its_finding(agent):
    trio = await agent.open(piece(TRIO), "Little trio.mscx")
    before = await trio.call("music_check")
    assert before["severities"] == {"error": 1, "warning": 4, "note": 2}
    assert places(await trio.call("music_check", instruments=["Viola"], from_=2)) == [
        ("unclosed", 3)
    ]
    for each in (found for found in before["findings"] if found["fix"]):
        assert (await agent.call(each["fix"]["tool"], **each["fix"]["arguments"]))["changed"]
    await trio.call("score_titles", composer="Smith")
    after = await trio.call("music_check")
    assert after["findings"] == before["findings"][:1]
    assert (await trio.call("layout_check", kinds=["not_drawn", "collision"]))["findings"] == []
    await trio.call("score_save", path=str(agent.folder / "trio.pdf"))
    page = texts(agent.folder / "trio.pdf")[0].replace(" ", "")
    assert [words for words in ("Littletrio", "Smith", "arco") if words not in page] == [], page
    await trio.call("score_save", path=str(agent.folder / "trio.mscz"))
    saved = Score.of((agent.folder / "trio.mscz").read_bytes()).full.outline
    assert (saved.title, saved.meta["composer"]) == ("Little trio", "Smith")
    await trio.call("score_undo")
    assert (await trio.call("music_check"))["counts"] == {"out_of_range": 1, "missing_text": 1}
    assert (await trio.refused("score_titles")).code == "INVALID_ARGUMENT"
    assert (await trio.refused("music_check", instruments=["Tuba"])).code == "NOT_FOUND"


def musicxml(*parts):
    """Each part's bars in 4/4, as counts of quarter notes. A negative count is an implicit bar."""
    note = "<note><pitch><step>C</step><octave>5</octave></pitch><duration>1</duration>"
    note += "<type>quarter</type></note>"
    head = "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type>"
    head += "</time></attributes>"
    listed, music = "", ""
    for at, (name, bars) in enumerate(zip(("Flute", "Oboe"), parts, strict=False)):
        listed += f'<score-part id="P{at}"><part-name>{name}</part-name></score-part>'
        music += f'<part id="P{at}">'
        for no, count in enumerate(bars, 1):
            implicit = ' implicit="yes"' * (count < 0)
            music += (
                f'<measure number="{no}"{implicit}>{head * (no == 1)}{note * abs(count)}</measure>'
            )
        music += "</part>"
    whole = f'<score-partwise version="3.1"><part-list>{listed}</part-list>{music}</score-partwise>'
    return f'<?xml version="1.0" encoding="UTF-8"?>{whole}'.encode()


async def test_an_imported_bar_of_the_wrong_length_is_found(agent):
    flute, oboe = (
        [1, 4, 4, 4, 3, 4, -6, 4, 2, 4, 4, 4, 4, 3],
        [1, 4, 5, 4, 3, 4, -6, 4, 4, 4, 4, 4, 4, 3],
    )
    duo = await agent.open(musicxml(flute, oboe), "duo.musicxml")
    found = (await duo.call("music_check", kinds=["measure_length"]))["findings"]
    assert [(each["measure"], each["instrument"]) for each in found] == [(9, 1), (3, 2), (5, None)]


async def test_the_five_mistakes_and_a_sequencers_export(agent, shared):
    async def slips(name):
        score = await agent.open((shared / "cases/music" / name).read_bytes(), name)
        found = (await score.call("music_check"))["findings"]
        return score, {(f["kind"], f["instrument"], f["measure"]) for f in found}

    _, found = await slips("five-mistakes.musicxml")
    assert found >= {
        *(("unclosed", 3, 9), ("out_of_range", 1, 7), ("out_of_range", 4, 10)),
        *(("broken_repeat", None, 5), ("missing_dynamic", 2, 1), ("missing_text", None, None)),
    }
    score, found = await slips("cubase-like.xml")
    assert found >= {
        *(("wrong_transposition", 1, 1), ("wrong_transposition", 2, 1), ("out_of_range", 3, 1)),
        *(("stray_mark", 4, None), ("stray_mark", 5, None), ("missing_text", None, None)),
    }
    made = await score.call("parts_create")
    assert (len(made["parts"]), made["needs"]) == (3, [])


async def test_preparing_reports_slips_adds_only_what_is_asked_and_follows_a_revision(agent):
    def write(last):
        tail = " | ".join(["c5:1"] * 34)
        staves = {"Violin": f"\\p f#5:1 | f5 | {tail} | {last}", "Flute": f"\\p R*2 | {tail} | c5"}
        (source := agent.folder / "duo.mscx").write_bytes(piece(staves))
        return [str(source)]

    out = agent.folder / "out"

    async def prepare(**options):
        reply = await finished(agent, "concert_prepare", directory=str(out), **options)
        words = [" ".join(texts(file)).split() for file in sorted(out.glob("01*/**/*.pdf"))]
        return reply, words, (out / "report.html").read_text("utf-8")

    reply, words, report = await prepare(paths=write("f3"))
    slip = next(need for need in reply["needs"] if need["kind"] == "out_of_range")
    assert (slip["severity"], slip["page"], "outlined in red" in report) == ("error", 1, True)
    assert ["A" in each for each in words] == [False] * 3
    await agent.call("score_titles", score_id=reply["pieces"][0]["score_id"], title="Rondo")
    reply, words, report = await prepare(paths=write("g4"), add=["letters", "cautionaries"])
    assert [{"A", "Rondo"} <= {*each} for each in words] == [True] * 3
    assert not {"out_of_range", "missing_text", "missing_mark"} & {
        n["kind"] for n in reply["needs"]
    }
    added = ("The title:", "for everyone", "Cautionary accidentals for Violin, in bar 2")
    assert all(each in report for each in added)
    reply, words, report = await prepare(add=[])
    assert [("A" in each, "Rondo" in each) for each in words] == [(False, True)] * 3


async def test_a_cues_label_is_moved_and_put_back(agent):
    duo = await with_parts(agent, DUO)
    (cue,) = (await duo.call("parts_cues", apply=True))["cues"]
    first = await duo.call("element_offset", part=1, type="CUE", measure=cue["to"], dx=3, dy=-2)
    again = await duo.call("element_offset", part=1, id=first["id"], dx=-1)
    for reply, (dx, dy) in ((first, (3, -2)), (again, (-1, 0))):
        assert abs(reply["moved"]["dx"] - dx) + abs(reply["moved"]["dy"] - dy) < 0.1
    assert (first["id"], first["rectBefore"]["w"] > 3) == (f"CUE#{cue['from']}", True)
    back = await duo.call("element_offset", part=1, id=first["id"], autoplace=True)
    assert back["rectAfter"] == first["rectBefore"]
    assert (await duo.refused("element_offset", part=1, id="CUE#1", dx=1)).code == "NOT_FOUND"


def test_the_command_lists_slips_with_pictures_and_counts_the_advice(env, folder):
    (folder / "trio.mscx").write_bytes(piece(TRIO, title="Trio"))
    done = castoff(env, folder, "check", "trio.mscx", "--report", "out.html")
    assert (done.returncode, "Is an arco missing?" in done.stdout) == (1, True), done.stderr
    assert "1 cautionary" in done.stdout
    assert (folder / "out.html").read_text("utf-8").count("<img") >= 4
    done = castoff(env, folder, "check", "trio.mscx", "--json", "--kind", "cautionary")
    (score,) = json.loads(done.stdout)["scores"]
    assert (done.returncode, places(score["music"])) == (0, [("cautionary", 3)])


async def test_a_bass_line_of_roots_is_not_taken_for_a_transposition(agent):
    example = Path(__file__).parents[4] / "examples" / "ensemble.musicxml"
    opened = await agent.open(example.read_bytes(), example.name)
    assert places(await opened.call("music_check", kinds=["wrong_transposition"])) == []
