"""What is asked of a preparation."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Arguments
from castoff.actors.frontend.tools.saving import Overwrite
from castoff.engraving.preparing.house import House
from castoff.engraving.score.part_edits import Binding

__all__ = ["Options"]


class Options(Arguments, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    parts: Annotated[bool | None, Meta(description="Default: if it is an ensemble's")] = None
    cues: bool = True
    split: Annotated[bool, Meta(description="A part for each wind player")] = True
    preset: Annotated[str | None, Meta(description="As in style_apply")] = None
    paper: str | None = None
    reset: Annotated[bool, Meta(description="layout_reset first, for an import")] = False
    binding: Annotated[Binding | None, Meta(description="At first, booklet")] = None
    impose: Annotated[bool, Meta(description="Also write booklets")] = False
    like: Annotated[str | None, Meta(description="The directory of an earlier revision")] = None
    overwrite: Overwrite = False

    @property
    def house(self) -> House:
        return House(self.preset, self.paper, self.binding)
