"""The tool `score_status`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    PartName,
    Reply,
    ScoreArguments,
    ScoreReply,
    Version,
    part_names,
)
from castoff.actors.frontend.tools.form import MORE_FORM, FormInfo, describe_form
from castoff.actors.score.actor import Look
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.cautions import Caution

VERSIONS_LISTED = 25


class StatusArguments(ScoreArguments, frozen=True, kw_only=True):
    up_to: Annotated[Version | None, Meta(description="List the versions up to this one")] = None


class VersionNote(Reply, frozen=True, kw_only=True):
    version: int
    did: str
    at: str


class Status(ScoreReply, frozen=True, kw_only=True):
    version: int
    title: str | None
    path: str
    original_changed: bool
    parts: list[PartName]
    versions: list[VersionNote]
    earlier_versions: int
    can_undo: int
    can_redo: int
    form: FormInfo
    warnings: list[Caution]


@tool(
    "Show a score's history",
    Effect.READS,
    more={"versions": "up_to", "parts": "a position as part, which any tool takes", **MORE_FORM},
)
async def score_status(call: Call, args: StatusArguments) -> Status:
    """The current version of a score, its latest versions with what each did, how far undo and
    redo reach, its parts, its form, and whether the original file has changed since it was opened.
    """
    snapshot = await call.services.ask_score(args.score_id, Look())
    manifest = snapshot.manifest
    notes = [VersionNote(version=0, did="opened", at=manifest.opened)]
    notes += [
        VersionNote(version=record.version, did=record.did[: limits.NAME], at=record.at)
        for record in snapshot.line
        if args.up_to is None or record.version <= args.up_to
    ]
    earlier = max(len(notes) - VERSIONS_LISTED, 0)
    changed = await compute(snapshot.original.changed)
    warnings = list(snapshot.warnings)
    if changed:
        warnings.append(
            Caution(
                "files",
                f"{manifest.path} has changed or moved since it was opened, and this copy does not "
                "have those changes. Save under another name, or score_open it again.",
            )
        )
    if earlier:
        warnings.append(
            Caution(
                "files",
                f"{earlier} earlier versions are not listed: send up_to "
                f"{notes[earlier - 1].version}.",
            )
        )
    return Status(
        score_id=args.score_id,
        version=snapshot.version,
        title=manifest.title,
        path=manifest.path,
        original_changed=changed,
        parts=await compute(part_names, snapshot.score),
        versions=notes[earlier:],
        earlier_versions=earlier,
        can_undo=len(snapshot.past),
        can_redo=len(snapshot.line) - len(snapshot.past),
        form=await compute(describe_form, snapshot.score.full),
        warnings=warnings,
    )
