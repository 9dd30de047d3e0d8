"""What the tools that write files share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from castoff.actors.engraver.actor import GetInfo, GetWarnings
from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import ScoreReply, search
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import EngineFailed, EngineUnavailable
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.audit import differences
from castoff.engraving.proof.findings import Kind
from castoff.engraving.proof.page.drawn_checks import import_losses
from castoff.engraving.proof.proofreading import check_each

NOT_PROOFREAD = Caution(
    "unfinished", "There was no time to see whether everything is drawn: call layout_check."
)
# Of each document. Any more would crowd the other warnings out of a reply.
MOST_TOLD = 5
_LACKS: tuple[Kind, ...] = ("wrong_notes", "not_drawn", "missing_mark", "missing_font")
Overwrite = Annotated[bool, Meta(description="Replace an existing file, after a backup")]


class Saved(ScoreReply, frozen=True, kw_only=True):
    version: int
    engine: EngineInfo | None
    paths: list[str]
    backups: list[str]
    warnings: list[Caution]


async def engine_if_any(call: Call) -> tuple[EngineInfo | None, list[Caution]]:
    """Name the engine, or warn that there is none. An .mscz is written without one."""
    try:
        return await call.services.engraver.ask(GetInfo()), []
    except EngineUnavailable as refusal:
        return None, [
            Caution(
                "engine",
                f"No engine has looked at what was saved, because there is none. {refusal}",
            )
        ]


async def page_warnings(
    call: Call, drafts: Sequence[Draft], *, named: bool = False
) -> list[Caution]:
    """Warn of what these documents' pages lack: things, instructions and fonts.

    `named` says which parts each warning is about.
    """
    try:
        proofs = await search(call, check_each(drafts, None, None, _LACKS), *drafts)
    except EngineFailed as failure:  # The pages themselves were drawn, and are still worth saving.
        return [Caution("engine", f"It is not known whether everything is drawn. {failure}")]
    about: dict[Caution, list[str]] = defaultdict(list)
    for draft, proof in zip(drafts, proofs, strict=True):
        found = [f for f in proof.findings if f.severity != "note"] if proof else []
        texts = [Caution("fell_short", finding.message) for finding in found[:MOST_TOLD]]
        if more := len(found[MOST_TOLD:]):
            texts.append(
                Caution("next_step", f"layout_check lists {words.count(more, 'more omission')}.")
            )
        if proof is None or proof.pages_remaining:
            texts.append(NOT_PROOFREAD)
        for text in (*texts, *await call.services.engraver.ask(GetWarnings(draft))):
            about[text].append(draft.part_name or "")
    return [text.of(words.listing(names, 4) if named else None) for text, names in about.items()]


def file_warnings(drafts: Sequence[Draft]) -> list[Caution]:
    """Warn of what an import left out, and of what a part has otherwise than its score."""
    lost = [message for draft in drafts for _, message in import_losses(draft)]
    wrong = [
        f"{draft.name}: in measure {draft.music.number(each.measure)} the part {each.what}."
        for draft in drafts
        for each in differences(draft)[:MOST_TOLD]
    ]
    return [Caution("fell_short", message) for message in (*wrong, *lost)]
