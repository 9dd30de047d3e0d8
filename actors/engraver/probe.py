"""Tries a resident out on a tiny score. Another build may lack a call, or raise a dialog."""

from functools import cache
from importlib.resources import files

from castoff.actors.engraver import output
from castoff.actors.engraver.protocol import Session
from castoff.actors.pool.failure import BadOutput
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import intake
from castoff.engraving.score.edits import SetBreak, SetStretch


@cache
def probe_score() -> Draft:
    """Read the tiny score, which every release of Studio loads."""
    return Score.of(
        intake.recognise(files("castoff.data").joinpath("probe.mscx").read_bytes()).data
    ).full


async def try_everything(session: Session) -> None:
    """Do each thing that is relied on, and raise `BadOutput` unless it has its effect."""
    plain = probe_score()
    edited = plain.edited([SetBreak(2, frozenset({"page"})), SetStretch(1, 3)])
    for draft, pages in ((plain, [1, 1, 1]), (edited, [1, 1, 2]), (plain, [1, 1, 1])):
        found = await session.measure(draft, fresh=False)
        if found.page_count != pages[-1] or [box.page for box in found.placed] != pages:
            raise BadOutput("a break that was set had no effect")
        if draft is edited and found.placed[0].w < 2 * found.placed[1].w:
            raise BadOutput("a stretch that was set had no effect")
    output.document(await session.export(plain, "pdf", fresh=False) / "out.pdf")
    output.drawings(output.svg_files(await session.export(plain, "svg", fresh=False)), [1])
    output.score(await session.export(plain, "mscz", fresh=False) / "out.mscz")
