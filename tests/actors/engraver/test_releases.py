"""Other releases of MuseScore than 4.7, played by the fake `mscore`."""

from contextlib import asynccontextmanager

import pytest
import trio
import trio.testing

from castoff.actors.engraver.actor import GetEngine
from castoff.actors.engraver.batches import Batches
from castoff.actors.pool.home import Home
from castoff.actors.support import pdf
from castoff.actors.support.threads import in_lanes
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import EngineFailed
from castoff.engraving.ink import colours
from tests.support.client import Handle, connect
from tests.support.scores import as_draft, score, tune


@pytest.fixture
def release(env, fake, folder):
    """Connect to a server on some release, and give its engine too."""

    @asynccontextmanager
    async def start(version, **variables):
        own = {"FAKE_MSCORE_VERSION": f"MuseScore4 {version}", **variables}
        async with connect(env | fake.env | own, folder) as agent:
            yield agent, await agent.services.engraver.ask(GetEngine())

    return start


@pytest.mark.parametrize(("version", "asked"), [("4.4.4", 0), ("4.5.2", 0), ("4.6.5", 1)])
async def test_one_page_is_drawn_with_or_without_the_option_for_it(release, fake, version, asked):
    async with release(version) as (_, engine):
        assert 2 in await engine.svg(as_draft(score(tune(80), version="4.40")), [2])
    assert [launch["argv"].count("--page") for launch in fake.launches] == [asked]


async def test_a_release_before_4_4_says_what_it_cannot_do(release):
    async with release("4.0.2") as (agent, engine):
        old = score(tune(80), version="4.00")
        (warning,) = (await agent.open(old)).opened["warnings"]
        assert "4.4 to 4.7, and this is 4.0.2. It cannot hold a system together or draw" in warning
        with pytest.raises(EngineFailed, match="only the first page"):
            await engine.svg(as_draft(old), [2])


async def test_a_newer_file_is_refused_before_any_launch(release, fake, folder):
    (folder / "a.mscx").write_bytes(score(tune(2), version="4.60"))
    async with release("4.5.2") as (agent, _):
        refusal = await agent.refused("score_open", path=str(folder / "a.mscx"))
    assert (refusal.code, fake.launches) == ("TOO_NEW", [])
    assert "(file version 4.60) than the installed 4.5.2. Update MuseScore" in refusal.message


async def test_a_file_that_no_update_would_open_is_sent_to_musicxml(release, folder):
    (folder / "a.mscx").write_bytes(score(tune(2), version="5.00"))
    async with release("4.7.0") as (agent, _):
        refusal = await agent.refused("score_open", path=str(folder / "a.mscx"))
    assert refusal.message.endswith("4.7.0. Export MusicXML from it, and open that.")


async def test_a_base_above_4_70_is_refused(release, folder):
    (folder / "a.mscx").write_bytes(score(tune(2), version="5.00"))
    async with release("5.0.0") as (agent, _):
        refusal = await agent.refused("score_open", path=str(folder / "a.mscx"))
        assert (refusal.code, "cannot edit safely" in refusal.message) == ("TOO_NEW", True)
        assert await agent.call("score_list") == {"scores": []}


async def test_a_history_from_a_newer_release_still_undoes_and_saves(release, folder):
    async with release("4.7.0") as (agent, _):
        piece = await agent.open(score(tune(4), version="4.70"))
        await piece.call("layout_set_stretch", from_=1, value=2)
    async with release("4.6.5") as (agent, _):
        piece = Handle(agent, piece.opened)
        assert "4.6.5 cannot load" in (await piece.refused("score_render")).message
        assert (await piece.call("score_undo"))["version"] == 0
        assert (await piece.call("score_save", path=str(folder / "a.mscz")))["paths"]


async def test_a_style_key_that_a_release_lacks_is_warned_of(release):
    async with release("4.6.5") as (agent, _):
        piece = await agent.open(score(tune(4), version="4.60", style={"minMeasureWidth": 6}))
        values = {"minMeasureWidth": 7, "whammyBarFontSize": 9}
        (warning,) = (await piece.call("style_set", values=values))["warnings"]
    assert warning.endswith("which came in a later release: whammyBarFontSize.")


@pytest.mark.posix("Windows has no private home")
@pytest.mark.parametrize("place", ["data/SMuFL/Fonts", "My Fonts, 100%"])
async def test_a_music_font_is_shown_to_musescore_or_warned_of(release, env, tmp_path, place):
    user = {"XDG_DATA_HOME": str(tmp_path / "data"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    preference = f'paths\\myMusicFonts="{tmp_path}/My Fonts, 100%"\n'
    (tmp_path / "config/MuseScore").mkdir(parents=True)
    (tmp_path / "config/MuseScore/MuseScore4.ini").write_text(f"[application]\n{preference}")
    draft = as_draft(score(tune(2), style={"musicalSymbolFont": "Quill"}))
    async with release("4.7.0", **user) as (agent, engine):
        object.__setattr__(agent.services.settings, "platform", "linux")
        assert "does not have the music font “Quill”" in (await engine.warnings(draft))[0].text
        (tmp_path / place / "Quill").mkdir(parents=True)
        (tmp_path / place / "Quill/metadata.json").touch()
        assert await engine.warnings(draft) == []
        home = Home(agent.services.settings)
    home.create()
    ini = (home.path / ".config/MuseScore/MuseScore4.ini").read_text()
    assert preference in ini
    assert "[diagnostics]\nis_dump_upload_allowed=false" in ini
    assert home.environment()["XDG_DATA_DIRS"].startswith(f"{tmp_path}/data:")
    home.remove()


async def test_layouts_that_would_wait_share_a_launch(release, fake):
    drafts = [as_draft(score(tune(count), version="4.60")) for count in range(1, 6)]
    async with release("4.6.5", MSCORE_MCP_MAX_PARALLEL="1") as (_, engine):
        found = await in_lanes(lambda draft: engine.measure(draft, fresh=True), drafts, 5)
    assert [len(each.placed) for each in found] == [1, 2, 3, 4, 5]
    assert len(fake.launches) <= 2


async def test_so_do_drafts_that_are_printed_drawn_or_saved(release, fake):
    drafts = [as_draft(score(tune(count), version="4.60")) for count in (1, 2, 80, 80, 5)]
    async with release("4.6.5", MSCORE_MCP_MAX_PARALLEL="1") as (_, engine):
        saving, printing = engine.rewrite, lambda draft: engine.pdf(draft, fresh=True)
        ways = (saving, saving, printing, lambda draft: engine.svg(draft, [1, 2]), saving)
        found = await in_lanes(lambda at: ways[at](drafts[at]), range(5), 5)
    assert [Score.of(found[at]).full.measure_count for at in (0, 1, 4)] == [1, 2, 5]
    assert pdf.page_count(found[2]) == len(found[3]) > 1
    assert len(fake.launches) <= 2


async def test_a_coloured_copy_is_drawn_in_the_launch_that_measures_it(release, fake):
    draft = colours.coloured(as_draft(score(tune(80), version="4.50")))
    async with release("4.5.2") as (_, engine):
        count = (await engine.measure(draft, fresh=True)).page_count
        assert len(await engine.svg(draft, [count])) == count > 1
    assert len(fake.launches) == 1


async def test_no_job_fails_for_another_in_its_launch(autojump_clock):
    launches, results = [], {}

    async def launch(jobs):
        launches.append(jobs)
        await trio.sleep(1)
        if "bad" in jobs:
            raise EngineFailed("bad")
        return [job.upper() for job in jobs]

    async def do(job, seconds):
        with trio.move_on_after(seconds):
            try:
                results[job] = await batches.do(job)
            except EngineFailed:
                results[job] = None

    for second, third in ((("bad", 9), ("c", 9)), (("impatient", 1.5), ("d", 9))):
        batches = Batches(1, launch)
        async with trio.open_nursery() as nursery:
            for job in (("a", 9), second, third):
                nursery.start_soon(do, *job)
                await trio.testing.wait_all_tasks_blocked()
    assert results == {"a": "A", "bad": None, "c": "C", "d": "D"}
    assert [jobs for jobs in launches if len(jobs) > 1] == [["bad", "c"], ["impatient", "d"]]
