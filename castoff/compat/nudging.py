"""`Nudging` as it was called with kinds and seconds."""

from collections.abc import Collection

from castoff.engraving.proof.findings import Evidence, Kind
from castoff.engraving.repair import by_marks


class Nudging(by_marks.Nudging):
    def __init__(self, evidence: Evidence, kinds: Collection[Kind], reserve: float) -> None:
        super().__init__(evidence, lambda finding: finding.kind in kinds)

    @property
    def finished(self) -> bool:
        return not self.unfinished
