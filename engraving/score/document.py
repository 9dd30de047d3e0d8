"""One thing that can be laid out, the full score or a part, as it stands in its base."""

import hashlib
import io
import posixpath
import re
import threading
import zipfile
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score import archive, xml
from castoff.engraving.score.edits import Raw
from castoff.engraving.score.outline import Outline, check_sizes, read_outline, read_style

T = TypeVar("T")

FULL_SCORE = "score"
EXTRAS = ("Pictures/", "chordlist.xml")

# Below this, taking the indentation out is not worth its time.
_LONG_BYTES = 16 * MEGABYTE
# Only before tags that are never a text's markup, in which white space counts.
_INDENT = re.compile(
    rb"\n +(?=</?(?:[A-Z]|eid|pitch|tpc|durationType|voice|location|next|prev|fractions|subtype))"
)
_END_OF_HEAD = re.compile(rb"</Part>(?=\s*<Staff[ >])")


def unindented(data: bytes) -> bytes:
    """Take the indentation out of a score's XML."""
    # In pieces, because a substitution takes eight times its input's size while it runs.
    pieces = (data[at : at + MEGABYTE] for at in range(0, len(data), MEGABYTE))
    return b"".join(_INDENT.sub(b"", piece) for piece in pieces)


def style_tree_of(data: bytes | None) -> xml.Element:
    """Parse an .mss, which always has a `<Style>`."""
    root = xml.parse(data, "The style") if data else xml.new("museScore", version="4.00")
    if root.find("Style") is None:
        root.append(xml.new("Style"))
    return root


class Document:
    """The base XML of the full score or of one part, with the facts that follow from it.

    It is kept zipped and parsed afresh for each use, because a tree is 100 times the size.
    """

    def __init__(
        self,
        zipped: bytes,
        entry: str,
        full_score: "Document | None" = None,
        original: Callable[[], bytes] = bytes,
    ) -> None:
        """`original` reads the file that a full score was converted from. It may give nothing."""
        self.original = original
        self.zipped = zipped
        self.entry = entry
        self.full_score = full_score
        self._derived: dict[Callable[[Document], Any], Any] = {}
        # Held by whoever has a whole tree of it for a moment, so that there is only one.
        self.parsing = threading.RLock()

    @property
    def is_part(self) -> bool:
        return self.full_score is not None

    @property
    def id(self) -> str:
        """Its name in a history."""
        return self.entry if self.is_part else FULL_SCORE

    @property
    def style_entry(self) -> str:
        return posixpath.splitext(self.entry)[0] + ".mss" if self.is_part else archive.STYLE

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.zipped + self.entry.encode()).hexdigest()[:24]

    @cached_property
    def size(self) -> int:
        """The length of its XML, which is known without unzipping it."""
        return zipfile.ZipFile(io.BytesIO(self.zipped)).getinfo(self.entry).file_size

    @property
    def facts(self) -> "Facts":
        """What has been read of it that is small, and can be given to a copy of it to `learn`."""
        return {f: self._derived[f] for f in (_outline, _style, _part_name) if f in self._derived}

    def learn(self, facts: "Facts") -> None:
        for derive, fact in facts.items():
            self._derived.setdefault(derive, fact)

    def read(self, entry: str) -> bytes | None:
        return archive.unzip(self.zipped, lambda name: name == entry).get(entry)

    def tree(self) -> xml.Element:
        return xml.parse(self.read(self.entry) or b"")

    def head(self) -> xml.Element:
        """Parse its `<Score>` without the music, which is nearly all of the file."""
        data = self.read(self.entry) or b""
        if last := _END_OF_HEAD.search(data):
            data = data[: last.end()] + b"</Score></museScore>"
        return xml.parse(data).findall("Score")[0]

    def lean_tree(self) -> xml.Element:
        """Parse it for a throw-away copy. A long score's indentation is a quarter of its tree."""
        data = self.read(self.entry) or b""
        if len(data) > _LONG_BYTES:
            data = unindented(data)
        return xml.parse(data)

    def style_tree(self) -> xml.Element:
        return style_tree_of(self.read(self.style_entry))

    @cached_property
    def has_extras(self) -> bool:
        """Whether its zip has pictures or a list of chords."""
        return any(name.startswith(EXTRAS) for name in archive.names(self.zipped))

    def derived(self, derive: Callable[["Document"], T]) -> T:
        """Work out a small fact about the base once, and keep it."""
        if derive not in self._derived:
            with self.parsing:
                if derive not in self._derived:
                    self._derived[derive] = derive(self)
        return cast(T, self._derived[derive])

    # These go through `derived` because, before Python 3.12, one `cached_property` makes every
    # instance wait for the one that is being read.

    @property
    def outline(self) -> Outline:
        return self.derived(_outline)

    @property
    def style(self) -> dict[str, Raw]:
        return self.derived(_style)

    @property
    def name(self) -> str:
        return self.derived(_part_name) if self.is_part else "the full score"


Facts = dict[Callable[[Document], Any], Any]


def _outline(document: Document) -> Outline:
    return read_outline(document.tree())


def _style(document: Document) -> dict[str, Raw]:
    # A `<Style>` inside the .mscx is read after the .mss, and wins.
    style = read_style(document.style_tree().findall("Style")[0]) | document.outline.inline_style
    check_sizes(style)
    return style


def _part_name(document: Document) -> str:
    head = document.head()
    return (
        head.findtext("name")
        or head.findtext("metaTag[@name='partName']")
        or posixpath.splitext(posixpath.basename(document.entry))[0]
    )
