"""The tool `score_open`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    InBackground,
    PartName,
    Summary,
    fields,
    part_names,
    summarise,
)
from castoff.actors.frontend.tools.form import MORE_FORM, FormInfo, describe_form
from castoff.actors.jobs.opening import open_score
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.score import roster


class OpenArguments(Arguments, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="A .mscz, .mscx, .musicxml, .xml or .mxl file")]
    background: InBackground = False


class Opened(Summary, frozen=True, kw_only=True):
    title: str | None
    instruments: list[str]
    parts: list[PartName]
    measure_count: int
    form: FormInfo


@tool(
    "Open a score",
    Effect.CHANGES,
    more={"instruments": "score_render to see them", "parts": "score_status", **MORE_FORM},
)
async def score_open(call: Call, args: OpenArguments) -> Opened:
    """Open a MuseScore or MusicXML file to work on its layout. castoff copies it as version 0 and
    never writes to the original unless score_save is told to. Returns the score_id that every
    other tool needs, the title, instruments and parts, the measures on each system and page, and
    the `form`: movements, headings, rehearsal marks, repeats, jumps and the lines of the words.
    """
    path = paths.user_path(args.path)
    score_id, seen = await open_score(call.services, path, call.progress, call.deadline)
    snapshot = await call.services.ask_score(score_id, Look())
    score, parts = snapshot.score, await compute(part_names, snapshot.score)
    return Opened(
        **fields(summarise(seen, score_id, 0, [])),
        title=snapshot.manifest.title,
        instruments=[entry.name[: limits.NAME] for entry in roster.entries_of(score.full.document)],
        parts=parts,
        measure_count=score.full.measure_count,
        form=await compute(describe_form, score.full),
    )
