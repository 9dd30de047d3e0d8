"""What is asked of a preparation."""

from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.house import House
from castoff.engraving.score.part_edits import Binding


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of both tools that prepare, with what their schemas say of them."""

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
    overwrite: Annotated[bool, Meta(description="Replace an existing file, after a backup")] = False

    @property
    def recipe(self) -> Recipe:
        house = House(self.preset, self.paper, self.binding)
        return Recipe(house, self.reset, self.split, self.cues)
