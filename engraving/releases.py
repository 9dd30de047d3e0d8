"""What each release of MuseScore can do. No other module compares a release's number."""

from typing import NamedTuple

SUPPORTED = "4.4 to 4.7"
# 5.0 keeps slurs, hairpins and voltas elsewhere in the file, and gives offsets another meaning.
NEWEST_FILE_VERSION = 470


class Abilities(NamedTuple):
    """What castoff may ask of one release."""

    # It is not MuseScore 2 or 3, which Linux distributions ship under Studio's names.
    is_studio: bool = False
    # It serves better than the embedded engine would; and castoff is made for it.
    usable: bool = False
    supported: bool = False
    # Its command line draws every page as SVG, and not just the first.
    every_page: bool = False
    # It holds a system together with a lock.
    locks: bool = False
    # Its command line takes `--page`.
    one_page: bool = False
    # It loads music fonts that it does not carry.
    own_music_fonts: bool = False
    # An extension can export a score.
    extension: bool = False
    # It has all the keys of castoff's catalogue.
    every_style_key: bool = False


# Each row is what changed in that release.
_CHANGES: dict[tuple[int, ...], dict[str, bool]] = {
    (4, 0): {"is_studio": True},
    (4, 1): {"usable": True, "every_page": True},
    (4, 4): {"supported": True},
    (4, 5): {"locks": True},
    (4, 6): {"one_page": True, "own_music_fonts": True},
    (4, 7): {"extension": True, "every_style_key": True},
    # It saves a file version above NEWEST_FILE_VERSION, so every score would be refused.
    (4, 8): {"supported": False, "usable": False},
}


def abilities_of(release: tuple[int, ...]) -> Abilities:
    """Look up a release, such as (4, 6)."""
    rows = (row for since, row in _CHANGES.items() if since <= release)
    return Abilities(**{name: value for row in rows for name, value in row.items()})
