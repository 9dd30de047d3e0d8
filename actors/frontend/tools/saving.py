"""What the tools that write files share."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.tools.common import ScoreReply
from castoff.actors.score.actor import Snapshot
from castoff.engraving.layout import EngineInfo

CAST_OFF_ELSEWHERE = (
    "The breaks were chosen on the embedded engine. MuseScore Studio spaces music differently, "
    "and may break this file differently: check it there, or save a PDF."
)
Overwrite = Annotated[bool, Meta(description="Replace an existing file, after a backup")]


class Saved(ScoreReply, frozen=True, kw_only=True):
    version: int
    engine: EngineInfo
    paths: list[str]
    backups: list[str]
    warnings: list[str]


def casting_warnings(snapshot: Snapshot) -> list[str]:
    engines = [record.cast_off_on for record in snapshot.past]
    return [CAST_OFF_ELSEWHERE] if "embedded" in engines else []
