"""The tool `score_join`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import InBackground, Summary, fields, summarise
from castoff.actors.frontend.tools.findings import Needed, as_needed
from castoff.actors.jobs.opening import converted, made_file, open_score
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.cautions import Caution
from castoff.engraving.concert.joining import Work


class JoinArguments(Arguments, frozen=True, kw_only=True):
    paths: Annotated[
        list[str], Meta(min_length=2, max_length=limits.MOVEMENTS, description="In order")
    ]
    title: Annotated[str, Meta(max_length=limits.NAME)] | None = None
    background: InBackground = False


class Joined(Summary, frozen=True, kw_only=True):
    title: str | None
    instruments: list[str]
    measure_count: int
    needs: list[Needed]


@tool("Join movements", Effect.CHANGES, more={"instruments": "score_render to see them"})
async def score_join(call: Call, args: JoinArguments) -> Joined:
    """Make a new score, with a new score_id, that has each file as a movement, with its heading and
    its own measure numbers. Instruments are matched by what they are, and may differ between the
    files. The result is read back against each, and `needs` has any doubt. The files do not change.
    concert_prepare joins a work's movements by itself.
    """
    files, scores = [paths.user_path(each) for each in args.paths], []
    for path in files:
        await call.progress(f"Reading {path.name}")
        scores.append((await converted(call.services, path))[3])
    work = Work(scores, [path.name for path in files], args.title)
    zipped = await compute(work.zipped)
    made = await made_file(call.services, work.name, zipped)
    score_id, seen = await open_score(call.services, made, call.progress)
    snapshot = await call.services.ask_score(score_id, Look())
    needs = await compute(work.needs, snapshot.score)
    warnings = [Caution("fell_short", text) for text in work.warnings]
    return Joined(
        **fields(summarise(seen, score_id, 0, warnings)),
        title=snapshot.manifest.title,
        instruments=[row.name.plain[: limits.NAME] for row in work.forces.rows],
        measure_count=snapshot.score.full.measure_count,
        needs=[as_needed(need, None, {}) for need in needs],
    )
