"""What is asked of a preparation."""

from typing import Annotated, Self

import msgspec
from msgspec import Meta

from castoff.engraving import limits
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.house import House
from castoff.engraving.parts.additions import Addition
from castoff.engraving.score.part_edits import Binding


class SharedChoices(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The options of both tools that a directory remembers. None is whatever is usual."""

    parts: Annotated[bool | None, Meta(description="Default: if it is an ensemble's")] = None
    cues: Annotated[bool | None, Meta(description="Default: true")] = None
    split: Annotated[bool | None, Meta(description="A part for each wind. Default: true")] = None
    preset: Annotated[str | None, Meta(description="As in style_apply")] = None
    paper: str | None = None
    reset: Annotated[bool | None, Meta(description="layout_reset first, for an import")] = None
    binding: Annotated[Binding | None, Meta(description="At first, booklet")] = None
    impose: Annotated[bool | None, Meta(description="Also write booklets")] = None
    add: Annotated[list[Addition] | None, Meta(description="Only if the user asks")] = None
    also: Annotated[
        dict[str, list[str]] | None,
        Meta(description='Other versions: {"Horn 1": ["Horn in F"], "*": ["Bb", "bass clef"]}'),
    ] = None
    title: Annotated[
        Annotated[str, Meta(max_length=limits.NAME)] | None,
        Meta(description="The concert's, for covers and contents"),
    ] = None
    copies: Annotated[
        dict[str, Annotated[int, Meta(ge=1, le=99)]] | None,
        Meta(description='Numbered copies: {"Violin 1": 6}'),
    ] = None
    score_paper: Annotated[str | None, Meta(description="The conductor's")] = None
    landscape: bool | None = None
    max_pages: Annotated[
        Annotated[int, Meta(ge=1, le=999)] | None, Meta(description="For each part")
    ] = None


class Choices(SharedChoices, frozen=True, kw_only=True, omit_defaults=True):
    """All the options that a directory remembers. It is stored."""

    players: dict[str, list[str]] | None = None
    # Positions among the files, from 1.
    works: list[list[int]] | None = None

    @classmethod
    def of(cls, *layers: object) -> Self:
        """Take each option from the first of these that gives it."""
        given = {
            name: value
            for layer in reversed(layers)
            for name in cls.__struct_fields__
            if (value := getattr(layer, name, None)) is not None
        }
        return cls(**given)

    @property
    def recipe(self) -> Recipe:
        house = House(
            self.preset,
            self.paper,
            self.binding,
            score_paper=self.score_paper,
            landscape=self.landscape,
            max_pages=self.max_pages,
        ).completed()
        return Recipe(
            house,
            self.parts,
            bool(self.reset),
            self.split is not False,
            self.cues is not False,
            add=tuple(sorted({*(self.add or ())})),
            also=self.also or {},
            players={
                k: parts for k, parts in (self.players or {}).items() if k in (self.also or ())
            },
        )


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """One run's request, apart from its scores."""

    directory: str
    choices: Choices
    like: str | None = None
    overwrite: bool = False
    # The ids of findings to be left. An empty list forgets those of earlier runs.
    accept: list[str] | None = None
