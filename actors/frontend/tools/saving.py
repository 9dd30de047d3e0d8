"""What the tools that write files share."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.engraver.actor import GetInfo
from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import ScoreReply
from castoff.actors.score.actor import Snapshot
from castoff.engraving.errors import EngineUnavailable
from castoff.engraving.layout import EngineInfo

CAST_OFF_ELSEWHERE = (
    "The breaks were chosen on the embedded engine. MuseScore Studio spaces music differently, "
    "and may break this file differently: check it there, or save a PDF."
)
Overwrite = Annotated[bool, Meta(description="Replace an existing file, after a backup")]


class Saved(ScoreReply, frozen=True, kw_only=True):
    version: int
    engine: EngineInfo | None
    paths: list[str]
    backups: list[str]
    warnings: list[str]


def casting_warnings(snapshot: Snapshot) -> list[str]:
    """Warn if a version's breaks were chosen on the embedded engine."""
    engines = [record.cast_off_on for record in snapshot.past]
    return [CAST_OFF_ELSEWHERE] if "embedded" in engines else []


async def engine_if_any(call: Call) -> tuple[EngineInfo | None, list[str]]:
    """Name the engine, or warn that there is none. An .mscz is written without one."""
    try:
        return await call.services.engraver.ask(GetInfo()), []
    except EngineUnavailable as refusal:
        return None, [f"No engine has looked at what was saved, because there is none. {refusal}"]
