"""What each kind of printed music is held to, and which kind a score is."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from castoff.engraving.drafts.draft import Draft

ProfileName = Literal["score", "part", "choral", "lead_sheet"]

# Beyond a double choir with its accompaniment, a score with words is a conductor's.
MOST_CHORAL_STAVES = 12


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The least staff size and fullness that one kind of printed music should have."""

    name: str
    min_staff_mm: float
    min_system: float
    min_page: float
    turns_pages: bool = False


@cache
def profiles() -> dict[str, Profile]:
    """Give every profile by its name."""
    table = tomllib.loads(files("castoff.data").joinpath("profiles.toml").read_text("utf-8"))
    return {name: msgspec.convert({"name": name, **row}, Profile) for name, row in table.items()}


def _kind(draft: Draft) -> ProfileName:
    """Tell what kind of music a draft is, from its staves, words and chords."""
    outline = draft.outline
    if draft.document.is_part and not draft.is_a_whole_version:
        return "choral" if draft.music.has_lyrics and outline.staff_count > 1 else "part"
    if outline.has_chord_symbols and outline.staff_count == 1:
        return "lead_sheet"
    if draft.music.has_lyrics and outline.staff_count <= MOST_CHORAL_STAVES:
        return "choral"
    return "part" if outline.staff_count == 1 else "score"


def default_profile(draft: Draft) -> Profile:
    return profiles()[_kind(draft)]


def choose_profile(draft: Draft, name: ProfileName | None) -> Profile:
    return default_profile(draft) if name is None else profiles()[name]
