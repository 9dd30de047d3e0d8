"""`Seen.summary`, which is now the tools' own `summarise`."""

from castoff.actors.frontend.tools.common import Summary, summarise
from castoff.engraving import seeing
from castoff.engraving.plan import Plan
from castoff.engraving.score.draft import Draft


class Seen(seeing.Seen):
    def summary(self, score_id: str, version: int, warnings: list[str]) -> Summary:
        return summarise(self, score_id, version, warnings)


def see(draft: Draft) -> Plan[Seen]:
    seen = yield from seeing.see(draft)
    return Seen(seen.draft, seen.layout, seen.engine, seen.warnings)
