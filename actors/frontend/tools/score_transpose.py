"""The tool `score_transpose`."""

from pathlib import PureWindowsPath
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    InBackground,
    ScoreArguments,
    Summary,
    edit,
    fields,
)
from castoff.actors.jobs.opening import open_made
from castoff.actors.score.actor import Look
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Outcome, Plan
from castoff.engraving.proof.findings import Kind
from castoff.engraving.repair.repairer import Repaired, repair
from castoff.engraving.revising.transposed import transposed
from castoff.engraving.style.profiles import choose_profile

# What a wider signature, or more accidentals, can do to lines that fitted.
_NO_LONGER_FITTING: tuple[Kind, ...] = (
    "crowded_system",
    "stray_system",
    "tight_words",
    "collision",
)


class KeyArguments(ScoreArguments, frozen=True, kw_only=True):
    key: Annotated[
        Annotated[str, Meta(max_length=40)] | None,
        Meta(description='The new opening key, such as "Bb" or "F# minor", by the nearest way'),
    ] = None
    semitones: Annotated[
        Annotated[int, Meta(ge=-24, le=24)] | None, Meta(description="-2 is a tone lower")
    ] = None
    background: InBackground = False


class ScoreTransposed(Summary, frozen=True, kw_only=True):
    old_key: str
    key: str
    semitones: int


def _refitted(draft: Draft) -> Plan[Outcome[Repaired]]:
    return repair(draft, choose_profile(draft, None), _NO_LONGER_FITTING)


@tool("Transpose a score", Effect.CHANGES)
async def score_transpose(call: Call, args: KeyArguments) -> ScoreTransposed:
    """Make a new score, with a new score_id, that sounds higher or lower. Send `key` or
    `semitones`. Notes, signatures and chord symbols are respelt, transposing instruments stay
    right, and drums stay as they are. The layout is kept where it still fits. It warns of what has
    gone out of range. The score that it came from does not change. For the same sound in another
    reader's key, use parts_transpose.
    """
    snapshot = await call.services.ask_score(args.score_id, Look())
    made = await compute(transposed, snapshot.score, args.key, args.semitones)
    name = f"{PureWindowsPath(snapshot.manifest.path).stem} in {made.after}"
    score_id = await open_made(call.services, name, made.zipped, call.progress)
    edited = await edit(call, EditArguments(score_id=score_id), _refitted, searches=True)
    summary = fields(edited.summary)
    del summary["changed"]
    said = [each for each in edited.summary.warnings if each.kind != "no_change"]
    summary["warnings"] = [*made.warnings, *said]
    return ScoreTransposed(**summary, old_key=made.before, key=made.after, semitones=made.semitones)
