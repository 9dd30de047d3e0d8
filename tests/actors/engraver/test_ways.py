"""However the real Studio is run, it gives the same pages."""

import re
import sys
from pathlib import Path

import pypdfium2
import pytest

from castoff.actors.engraver import gates
from castoff.actors.engraver.actor import GetEngine
from castoff.engraving.drafts.version import Score
from castoff.engraving.ink import colours
from castoff.engraving.parts import derive
from castoff.engraving.score import intake
from tests.actors.engraver.lease import Lease
from tests.support.client import connect

EXAMPLE = Path(__file__).parents[3] / "examples/ensemble.musicxml"
pytestmark = pytest.mark.studio


async def all_about(engine, draft):
    """What is measured, saved, drawn and printed of a draft. Saving must not disturb the rest."""
    measured = await engine.measure(draft, fresh=True)
    rests = Score.of(await engine.rewrite(draft)).full.outline.rests
    drawn = await engine.svg(draft, range(1, measured.page_count + 1))
    with pypdfium2.PdfDocument(await engine.pdf(draft, fresh=True)) as printed:
        pixels = [bytes(page.render().buffer) for page in printed]
    shapes = {page: re.sub(rb"<title>.*</title>", b"", svg) for page, svg in drawn.items()}
    return measured, rests, shapes, pixels


async def test_the_extension_the_gates_and_a_new_process_agree(
    studio_env, folder, monkeypatch, caplog
):
    async with connect(studio_env | {"CASTOFF_STUDIO_MODE": "cold"}, folder) as agent:
        engine = await agent.services.engraver.ask(GetEngine())
        base = await engine.normalise(intake.recognise(EXAMPLE.read_bytes()))
        whole = derive.with_new_parts(Score.of(base))
        drafts = [whole.full, whole.parts[-1], colours.coloured(whole.parts[2])]
        expected = [await all_about(engine, draft) for draft in drafts]
    assert any(rests for _, rests, _, _ in expected)
    ways = [("auto", gates.new_gate), ("gates", gates.new_gate)]
    if sys.platform == "linux":
        ways.append(("gates", Lease))
    for mode, gate in ways:
        monkeypatch.setattr(gates, "new_gate", gate)
        async with connect(studio_env | {"CASTOFF_STUDIO_MODE": mode}, folder) as agent:
            engine = await agent.services.engraver.ask(GetEngine())
            for draft, cold in zip(drafts, expected, strict=True):
                assert await all_about(engine, draft) == cold, mode
            assert not await engine.runs_cold()
    assert "cold process" not in caplog.text
